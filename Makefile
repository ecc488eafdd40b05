# SPDX-License-Identifier: GPL-2.0-only
# The targets that people type. Kbuild has the module's own rules.

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
INSTALL_MOD_PATH ?= $(DESTDIR)
MODPROBE_DIR ?= $(PREFIX)/lib/modprobe.d

host := $(shell uname -m)
version := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf 2>/dev/null)
release = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' '$(KDIR)/include/generated/utsrelease.h')
modules = $(INSTALL_MOD_PATH)/lib/modules/$(release)
source = $(DESTDIR)/usr/src/l2cache-pmu-$(version)

# Debian's headers ask for BTF, which the module does not need, without pulling in pahole.
no-btf := $(if $(shell command -v pahole),,CONFIG_DEBUG_INFO_BTF_MODULES=)
kbuild = $(MAKE) -C $(KDIR) M=$(CURDIR) $(no-btf)
l2stat = $(MAKE) -C tools/l2stat O=$(CURDIR)/build/l2stat DESTDIR='$(DESTDIR)' PREFIX='$(PREFIX)'
# A staging folder has no list of modules to bring up to date.
depmod = test ! -f '$(modules)/modules.order' || depmod -b '$(INSTALL_MOD_PATH)/' '$(release)'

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

l2stat:
	+$(l2stat)

# Not kbuild's modules_install, which would sign again with a key that users do not have.
# l2stat goes along as it was built (-o), if its ELF header says arm64.
install: modules install-config $(filter l2stat,$(MAKECMDGOALS))
	install -D -m 644 l2cache_pmu.ko '$(modules)/updates/l2cache_pmu.ko'
	$(depmod)
	+@if [ "$$(od -An -tx1 -j18 -N2 build/l2stat/l2stat 2>/dev/null)" = ' b7 00' ]; then \
		$(l2stat) -o $(CURDIR)/build/l2stat/l2stat install; \
	elif [ -e build/l2stat/l2stat ]; then \
		echo 'build/l2stat/l2stat is not for arm64, so it was not installed.'; \
	fi

uninstall: check-kernel uninstall-config
	+$(l2stat) uninstall
	rm -f '$(modules)/updates/l2cache_pmu.ko'
	rmdir '$(modules)/updates' 2>/dev/null || true
	$(depmod)

install-dkms: install-source
	dkms install l2cache-pmu/$(version)

uninstall-dkms: uninstall-config
	dkms remove l2cache-pmu/$(version) --all
	rm -rf '$(source)'

install-l2stat: l2stat
	+$(l2stat) install

install-source: install-config
	find Makefile Kbuild Kconfig dkms.conf drivers include -type f ! -name '*.o' ! -name '.*' \
		-exec install -D -m 644 {} '$(source)/{}' \;

install-config:
	install -D -m 644 -t '$(DESTDIR)$(MODPROBE_DIR)' tools/packaging/l2cache-pmu.conf

uninstall-config:
	rm -f '$(DESTDIR)$(MODPROBE_DIR)/l2cache-pmu.conf'
	rmdir '$(DESTDIR)$(MODPROBE_DIR)' 2>/dev/null || true

deb:
	@tools/packaging/make-deb

clean:
	rm -rf build
	find drivers \( -name '*.o' -o -name '.*.cmd' -o -name '.*.d' \) -delete
	rm -f l2cache_pmu.ko l2cache_pmu.o l2cache_pmu.mod* Module.symvers modules.order .*.cmd .*.o

demo:
	@tools/demo/run

demo-centriq:
	@tools/demo/run centriq

check:
	@tools/testing/run --check

test:
	@tools/testing/run

test-full:
	@tools/testing/run --full

test-release:
	@tools/testing/run --release

bench:
	@tools/testing/bench/run

help:
	@echo 'make               build l2cache_pmu.ko (KDIR, ARCH, CROSS_COMPILE)'
	@echo 'make l2stat        build build/l2stat/l2stat (CC, STATIC=1)'
	@echo 'make install       the module, and l2stat if built for arm64 (DESTDIR, PREFIX, INSTALL_MOD_PATH)'
	@echo 'make install-dkms  the module, for this kernel and later ones'
	@echo 'make uninstall, make uninstall-dkms'
	@echo 'make deb           Debian packages, in build/deb'
	@echo 'make demo          find a noisy neighbour, on an emulated Arm DSU'
	@echo 'make demo-centriq  find a contended lock, on an emulated Centriq'
	@echo 'make check         the tests that need no guest, and static checks of what changed'
	@echo 'make test          static checks and guest tests'
	@echo 'make test-full     the same, and other kernels, the debug kernel and large machines'
	@echo 'make test-release  planted faults, a Debian system and long random runs'
	@echo 'make bench         our cost beside that of the in-tree drivers'
	@echo 'make clean         remove what was built here (not the download cache)'

.PHONY: modules check-kernel l2stat install uninstall install-dkms uninstall-dkms install-l2stat \
	install-source install-config uninstall-config deb clean demo demo-centriq check test \
	test-full test-release bench help
