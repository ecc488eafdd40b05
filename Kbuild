# SPDX-License-Identifier: GPL-2.0-only

ifneq ($(shell test $$(($(VERSION) * 100 + $(PATCHLEVEL))) -ge 601 && echo y),y)
$(error l2cache_pmu needs Linux 6.1 or later, and this is $(VERSION).$(PATCHLEVEL))
endif

# What $(src) is relative to differs between kernels.
l2c-include := $(dir $(lastword $(MAKEFILE_LIST)))include

# An external build reads no Kconfig, so the options default to on here.
# "make CONFIG_L2CACHE_PMU_FALKOR=n" leaves a back end out.
ifneq ($(KBUILD_EXTMOD),)
CONFIG_L2CACHE_PMU := m
CONFIG_L2CACHE_PMU_DSU ?= y
CONFIG_L2CACHE_PMU_FALKOR ?= $(CONFIG_ACPI)
CONFIG_L2CACHE_PMU_KRYO ?= $(CONFIG_QCOM_KRYO_L2_ACCESSORS)
CONFIG_L2CACHE_PMU_SM6115 ?= y
CFLAGS_drivers/perf/l2cache/hw/families.o := $(foreach name,DSU FALKOR KRYO SM6115,\
	$(if $(filter y,$(CONFIG_L2CACHE_PMU_$(name))),-DCONFIG_L2CACHE_PMU_$(name)=1))
endif

l2c-y := access.o alloc.o cache.o cluster.o cluster_pmu.o core_pmu.o count.o event.o \
	 hotplug.o irq.o main.o migrate.o pace.o pmu.o power.o sample.o sampler.o sched.o \
	 source.o sysfs.o topology.o unload.o hw/families.o
l2c-$(CONFIG_L2CACHE_PMU_DSU) += hw/dsu.o hw/dsu_firmware.o
l2c-$(CONFIG_L2CACHE_PMU_FALKOR) += hw/falkor.o hw/qcom_sysreg.o
l2c-$(CONFIG_L2CACHE_PMU_KRYO) += hw/kryo.o hw/qcom_sysreg.o
l2c-$(CONFIG_L2CACHE_PMU_SM6115) += hw/sm6115.o

obj-$(CONFIG_L2CACHE_PMU) += l2cache_pmu.o
l2cache_pmu-y := $(addprefix drivers/perf/l2cache/,$(sort $(l2c-y)))

# Stable kernels take backports, so look for features rather than versions.
l2c-have = $(shell grep -qsE '$(3)' $(srctree)/include/$(2) && echo -DL2C_HAVE_$(1))
l2c-features := \
	$(call l2c-have,PMU_CONTEXT,linux/perf_event.h,^struct perf_event_pmu_context) \
	$(call l2c-have,CPU_CONTEXT_POINTER,linux/perf_event.h,\*.*\*\s*cpu_pmu_context;) \
	$(call l2c-have,PMU_PARENT,linux/perf_event.h,struct device\s+\*parent;) \
	$(call l2c-have,ALLOW_KERNEL,linux/perf_event.h,^(extern )?int perf_allow_kernel) \
	$(call l2c-have,ALLOW_KERNEL_ATTR,linux/perf_event.h,^int perf_allow_kernel.struct) \
	$(call l2c-have,CONFIG3,uapi/linux/perf_event.h,config3;) \
	$(call l2c-have,HRTIMER_SETUP,linux/hrtimer.h,void hrtimer_setup\b)

ccflags-y += $(l2c-features) -I$(l2c-include) -include $(l2c-include)/l2cache_compat.h
