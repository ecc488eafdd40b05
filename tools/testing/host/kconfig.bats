#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The driver inside a kernel source tree, by the steps in Documentation/install.rst.
# bats file_tags=full,remembered

load common
load tree

setup_file() {
	need_host
	need_source
}

kmake() {
	make -s -j "$JOBS" O=../out ARCH=arm64 CROSS_COMPILE="$CROSS_COMPILE" "$@"
}

configure() {
	scripts/config --file ../out/.config "$@"
	kmake olddefconfig
}

# The families that are configured in.
enabled() {
	sed -n 's/^CONFIG_L2CACHE_PMU_\(.*\)=y$/\L\1/p' ../out/.config | LC_ALL=C sort |
		grep -vx shim
}

# symbols TYPES OBJECT: the families that nm shows there with one of these types.
symbols() {
	"${CROSS_COMPILE}nm" "$2" | sed -n "s/.* [$1] l2c_//p" | grep -xF "$(families)" | LC_ALL=C sort
}

@test "in_a_kernel_tree" {
	local ours=drivers/perf/l2cache-pmu wanted option

	cp -a "$SOURCE_DIR/tree" linux
	cd linux

	mkdir $ours
	module_copy "$PWD/$ours"
	echo "source \"$ours/Kconfig\"" >>drivers/perf/Kconfig
	# shellcheck disable=SC2016 # for make
	echo 'obj-$(CONFIG_L2CACHE_PMU) += l2cache-pmu/' >>drivers/perf/Makefile

	# Built in, without ACPI; then as a module with every back end.
	kmake tinyconfig
	configure -e PERF_EVENTS -e L2CACHE_PMU
	kmake W=1 KCFLAGS=-Werror $ours/
	wanted=$(enabled)
	same "$(symbols U ../out/$ours/drivers/perf/l2cache/module.o)" "$wanted"
	same "$(grep '^# CONFIG_L2CACHE_PMU_.* is not set' ../out/.config)" ""

	# Exactly those that a device tree can describe must do without ACPI.
	for option in $(options_of 'depends on'); do
		[[ $option == ACPI ]] || configure -e "$option"
	done
	same "$(enabled)" "$(families_with of_ids)"

	configure -e MODULES -e EFI -e ACPI -m L2CACHE_PMU
	for option in $(options_of select); do
		grep -q "^CONFIG_$option=y" ../out/.config
	done
	kmake KCFLAGS=-Werror $ours/
	wanted=$(families)
	same "$(symbols DR ../out/$ours/l2cache_pmu.o)" "$wanted"
}
