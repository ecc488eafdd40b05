# SPDX-License-Identifier: GPL-2.0-only

# $(call l2c-from,601) is y on Linux 6.1 and later.
l2c-from = $(shell test $$(($(VERSION) * 100 + $(PATCHLEVEL))) -ge $(1) && echo y)

ifeq ($(call l2c-from,510),)
$(error l2cache_pmu needs Linux 5.10 or later, and this is $(VERSION).$(PATCHLEVEL))
endif

# What $(src) is relative to differs between kernels.
l2c-top := $(dir $(lastword $(MAKEFILE_LIST)))
l2c-include := $(l2c-top)include

# Each is hw/NAME.c, which defines l2c_NAME, and has an entry in Kconfig.
l2c-families := cspmu dsu falkor kryo kunpeng sm6115

l2c-option = CONFIG_L2CACHE_PMU_$(shell echo $(1) | tr a-z A-Z)

# An external build reads no Kconfig, so here a family is on if the kernel has what its
# entry depends on and selects. "make CONFIG_L2CACHE_PMU_FALKOR=n" leaves one out.
ifneq ($(KBUILD_EXTMOD),)
CONFIG_L2CACHE_PMU := m
l2c-needs = $(shell sed -nE '/^config $(1:CONFIG_%=%)$$/,/^\thelp/ s/^\t(depends on|select) //p' \
	$(l2c-top)Kconfig | tr -d '&')
l2c-default = $(if $(strip $(foreach need,$(call l2c-needs,$(1)),$(if $(CONFIG_$(need)),,x))),n,y)
$(foreach option,$(foreach name,$(l2c-families),$(call l2c-option,$(name))),\
	$(eval $(option) ?= $(call l2c-default,$(option))))
endif

l2c-on := $(foreach name,$(l2c-families),$(if $(filter y,$($(call l2c-option,$(name)))),$(name)))
l2c-comma := ,
ccflags-y += '-DL2C_ALL_FAMILIES=$(subst $() ,$(l2c-comma),$(l2c-families:%=l2c_%))'
CFLAGS_drivers/perf/l2cache/module.o += '-DL2C_FAMILIES=$(l2c-on:%=&l2c_%$(l2c-comma))'
CFLAGS_drivers/perf/l2cache/hw/qcom_sysreg.o += \
	$(if $(filter kryo,$(l2c-on)),-DCONFIG_L2CACHE_PMU_KRYO=1)

# Stable kernels take backports, so look for features rather than versions.
l2c-have = $(shell grep -qsE '$(3)' $(srctree)/include/$(2) && echo -DL2C_HAVE_$(1))
l2c-features := \
	$(call l2c-have,PMU_CONTEXT,linux/perf_event.h,^struct perf_event_pmu_context) \
	$(call l2c-have,CPU_CONTEXT_POINTER,linux/perf_event.h,\*.*\*\s*cpu_pmu_context;) \
	$(call l2c-have,GROUP_GENERATION,linux/perf_event.h,group_generation;) \
	$(call l2c-have,PMU_PARENT,linux/perf_event.h,struct device\s+\*parent;) \
	$(call l2c-have,ALLOW_KERNEL,linux/perf_event.h,^(extern )?int perf_allow_kernel) \
	$(call l2c-have,ALLOW_KERNEL_ATTR,linux/perf_event.h,^int perf_allow_kernel.struct) \
	$(call l2c-have,REVOKED,linux/perf_event.h,PERF_EVENT_STATE_REVOKED) \
	$(call l2c-have,CONFIG3,uapi/linux/perf_event.h,config3;) \
	$(call l2c-have,CONFIG4,uapi/linux/perf_event.h,config4;) \
	$(call l2c-have,TIME_CONTEXT,linux/perf_event.h,^struct perf_time_ctx) \
	$(call l2c-have,SAMPLE_FLAGS,linux/perf_event.h,u64\s+sample_flags;) \
	$(call l2c-have,LOST_SAMPLES,linux/perf_event.h,lost_samples;) \
	$(call l2c-have,SIGTRAP,uapi/linux/perf_event.h,sigtrap +:) \
	$(call l2c-have,CODE_PAGE_SIZE,uapi/linux/perf_event.h,PERF_SAMPLE_CODE_PAGE_SIZE) \
	$(call l2c-have,SNOOPX_PEER,uapi/linux/perf_event.h,PERF_MEM_SNOOPX_PEER) \
	$(call l2c-have,HK_TYPE,linux/sched/isolation.h,HK_TYPE_DOMAIN) \
	$(call l2c-have,INIT_CSD,linux/smp.h,define INIT_CSD) \
	$(call l2c-have,IRQ_WORK_INIT_HARD,linux/irq_work.h,IRQ_WORK_INIT_HARD) \
	$(call l2c-have,UID_TO_INTEGER,linux/acpi.h,acpi_dev_uid_to_integer) \
	$(call l2c-have,IRQ_SET_AFFINITY,linux/interrupt.h,^extern int irq_set_affinity\b) \
	$(call l2c-have,HRTIMER_SETUP,linux/hrtimer.h,void hrtimer_setup\b)

# From Linux 7.3 arm_cspmu numbers a cache's PMU by firmware's instance. No header shows that.
ccflags-y += -DL2C_CSPMU_NAMED_BY_INSTANCE=$(if $(call l2c-from,703),1,0)
ccflags-y += $(l2c-features) -I$(l2c-include) -include $(l2c-include)/l2cache_compat.h
# The kernel is written in this dialect only from 5.18 on.
ccflags-y += -std=gnu11 -Wno-declaration-after-statement

l2c-y := module.o $(l2c-on:%=hw/%.o) $(if $(filter falkor kryo,$(l2c-on)),hw/qcom_sysreg.o) \
	$(addprefix pmu/,callbacks.o cluster.o event.o migrate.o names.o privilege.o sysfs.o) \
	$(addprefix sample/,attribute.o deliver.o rate.o sampler.o source.o) \
	perfcore/record.o \
	$(addprefix unit/,hotplug.o ipi.o irq.o power.o unit.o) \
	$(addprefix counters/,count.o layout.o preempt.o sched.o) \
	$(addprefix fw/,cache.o members.o rank.o topology.o)
l2c-plain := perfcore/plain.o pmu/disabled.o
l2c-shim := $(addprefix shim/,emit.o migrate.o times.o unload.o)
l2c-full := $(l2c-shim) $(addprefix pmu/,contend.o task.o times.o) unit/rotate.o counters/rotate.o

# The shim depends on the order of statements inside the perf core, which no header shows. So
# it is the default only up to the newest kernel that the tests have run, and only if it compiles.
l2c-first-untested := 704
l2c-shim-compiles = $(shell $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) \
	-include $(srctree)/include/linux/compiler_types.h $(filter-out -Werror,$(KBUILD_CFLAGS)) \
	$(ccflags-y) -DMODULE '-DKBUILD_MODNAME="l2cache_pmu"' -DCONFIG_L2CACHE_PMU_SHIM=1 \
	$(l2c-shim:%.o=-include $(l2c-top)drivers/perf/l2cache/%.c) -fsyntax-only -xc /dev/null \
	2>/dev/null && echo y)
l2c-shim-calls := perf_event_create_kernel_counter perf_event_release_kernel \
	$(if $(CONFIG_EVENT_TRACING),perf_swevent_get_recursion_context perf_tp_event)
l2c-not-exported = $(if $(wildcard $(objtree)/Module.symvers),$(strip \
	$(foreach name,$(l2c-shim-calls),\
		$(shell grep -qw $(name) $(objtree)/Module.symvers || echo $(name)))))

# "make clean" reads this file without the kernel's configuration.
ifneq ($(and $(KBUILD_EXTMOD),$(CONFIG_PERF_EVENTS)),)
ifndef CONFIG_L2CACHE_PMU_SHIM
l2c-why-plain := $(strip $(or \
	$(if $(call l2c-from,$(l2c-first-untested)),Linux $(VERSION).$(PATCHLEVEL) is newer than the tested kernels),\
	$(if $(l2c-not-exported),this kernel does not export $(l2c-not-exported)),\
	$(if $(l2c-shim-compiles),,the shim does not compile for this kernel)))
CONFIG_L2CACHE_PMU_SHIM := $(if $(l2c-why-plain),n,y)
$(if $(l2c-why-plain),$(info l2cache_pmu: making the plain build because $(l2c-why-plain).\
	To ask for the full build, set CONFIG_L2CACHE_PMU_SHIM=y.))
endif
ccflags-y += $(if $(filter y,$(CONFIG_L2CACHE_PMU_SHIM)),-DCONFIG_L2CACHE_PMU_SHIM=1)
endif

l2c-y += $(if $(filter y,$(CONFIG_L2CACHE_PMU_SHIM)),$(l2c-full),$(l2c-plain))
obj-$(CONFIG_L2CACHE_PMU) += l2cache_pmu.o
l2cache_pmu-y := $(addprefix drivers/perf/l2cache/,$(sort $(l2c-y)))
