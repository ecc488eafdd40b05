# SPDX-License-Identifier: GPL-2.0-only
# The targets that people type. Kbuild has the module's own rules.

KDIR ?= /lib/modules/$(shell uname -r)/build
host := $(shell uname -m)

# Debian's headers ask for BTF, which the module does not need, without pulling in pahole.
no-btf := $(if $(shell command -v pahole),,CONFIG_DEBUG_INFO_BTF_MODULES=)
kbuild = $(MAKE) -C $(KDIR) M=$(CURDIR) $(no-btf)

.PHONY: modules clean demo test test-full bench help check-kernel

modules: check-kernel
	+$(kbuild) modules

check-kernel:
ifeq ($(filter arm64 aarch64,$(or $(ARCH),$(host))),)
	@echo >&2 'l2cache_pmu is for arm64, and this is $(or $(ARCH),$(host)).'
	@echo >&2 'To try it in an emulated machine:  make demo'
	@echo >&2 'To build it for an arm64 kernel:   make ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- KDIR=/its/headers'
	@false
endif
	@test -f '$(KDIR)/Makefile' || { \
		echo >&2 'No kernel headers in $(KDIR): install linux-headers-$(shell uname -r), or set KDIR.'; \
		false; }

clean:
	rm -rf build
	find drivers \( -name '*.o' -o -name '.*.cmd' -o -name '.*.d' \) -delete
	rm -f l2cache_pmu.ko l2cache_pmu.o l2cache_pmu.mod* Module.symvers modules.order .*.cmd .*.o

demo:
	@tools/demo/run

test:
	@tools/testing/run

test-full:
	@tools/testing/run --full

bench:
	@tools/testing/bench/run

help:
	@echo 'make            build l2cache_pmu.ko (KDIR, ARCH, CROSS_COMPILE)'
	@echo 'make demo       find a contended lock, in an emulated Centriq'
	@echo 'make test       static checks and guest tests'
	@echo 'make test-full  the same, and the tests that take long'
	@echo 'make bench      our cost beside that of the in-tree driver'
	@echo 'make clean      remove what was built here (not the download cache)'
