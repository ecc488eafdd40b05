// SPDX-License-Identifier: GPL-2.0-only
/* While this is loaded, the kernel answers that it runs under Xen. */
#include <linux/module.h>
#include <xen/xen.h>

static int __init l2xen_init(void)
{
	xen_domain_type = XEN_HVM_DOMAIN;
	return 0;
}
module_init(l2xen_init);

static void __exit l2xen_exit(void)
{
	xen_domain_type = XEN_NATIVE;
}
module_exit(l2xen_exit);

MODULE_DESCRIPTION("Makes l2cache_pmu take the machine for a Xen domain");
MODULE_LICENSE("GPL");
