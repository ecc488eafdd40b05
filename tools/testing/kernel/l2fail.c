// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes the Nth allocation or registration that l2cache_pmu asks for fail. The
 * kernel's own fault injection reaches only those that allocate from a slab.
 */
#include <linux/kprobes.h>
#include <linux/module.h>

static int nth;
module_param(nth, int, 0644);
MODULE_PARM_DESC(nth, "counts down with each call; the call that takes it to 0 fails");

static char *failed = "";
module_param(failed, charp, 0444);
MODULE_PARM_DESC(failed, "the function that failed last");

static struct module *victim;

/**
 * struct call - a function that can fail
 * @probe: at its first instruction
 * @result: what it returns then
 */
struct call {
	struct kprobe probe;
	long result;
};

static struct call calls[] = {
	{ { .symbol_name = "__cpuhp_setup_state" }, -ENOSPC },
	{ { .symbol_name = "__cpuhp_state_add_instance" }, -EINVAL },
	{ { .symbol_name = "__devm_add_action" }, -ENOMEM },
	{ { .symbol_name = "__devm_alloc_percpu" } },
	{ { .symbol_name = "__kmalloc_cache_noprof" } },
	{ { .symbol_name = "__kmalloc_noprof" } },
	{ { .symbol_name = "__platform_driver_register" }, -EBUSY },
	{ { .symbol_name = "devm_ioremap" } },
	{ { .symbol_name = "devm_kasprintf" } },
	{ { .symbol_name = "devm_kmalloc" } },
	{ { .symbol_name = "devm_request_threaded_irq" }, -ENOMEM },
	{ { .symbol_name = "devres_open_group" } },
	{ { .symbol_name = "irq_set_affinity" }, -EINVAL },
	{ { .symbol_name = "krealloc_noprof" } },
	{ { .symbol_name = "of_irq_get" }, -EPROBE_DEFER },
	{ { .symbol_name = "perf_pmu_register" }, -ENOMEM },
	{ { .symbol_name = "platform_get_irq_optional" }, -EPROBE_DEFER },
	{ { .symbol_name = "sysfs_update_group" }, -ENOMEM },
};

static int fail_nth(struct kprobe *probe, struct pt_regs *regs)
{
	unsigned long caller = procedure_link_pointer(regs);

	if (nth <= 0 || !victim || !within_module(caller, victim) || --nth)
		return 0;

	failed = (char *)probe->symbol_name;
	regs_set_return_value(regs, container_of(probe, struct call, probe)->result);
	instruction_pointer_set(regs, caller);
	return 1;
}

static int find_victim(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = data;

	if (!strcmp(module->name, "l2cache_pmu"))
		victim = state == MODULE_STATE_GOING ? NULL : module;
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = {
	.notifier_call = find_victim,
};

static struct kprobe *probes[ARRAY_SIZE(calls)];

static int __init l2fail_init(void)
{
	int err;

	for (int i = 0; i < ARRAY_SIZE(calls); i++) {
		probes[i] = &calls[i].probe;
		probes[i]->pre_handler = fail_nth;
	}
	err = register_kprobes(probes, ARRAY_SIZE(probes));
	if (!err)
		register_module_notifier(&module_notifier);
	return err;
}
module_init(l2fail_init);

static void __exit l2fail_exit(void)
{
	unregister_module_notifier(&module_notifier);
	unregister_kprobes(probes, ARRAY_SIZE(probes));
}
module_exit(l2fail_exit);

MODULE_DESCRIPTION("Fault injection for l2cache_pmu's probe");
MODULE_LICENSE("GPL");
