#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The driver's check for Xen. No Xen runs here: a module makes the kernel say that it does.
# bats file_tags=test,remembered

load common

setup_file() {
	need_host
}

@test "binds_nothing_and_says_why" {
	kernel_select 6.12
	need_kernel
	cp "$TOP"/tools/testing/xen/* .
	foreign_module_make "$PWD"
	# shellcheck disable=SC2016 # for the guest's shell
	"$TOP/tools/vm/run" --machine dsu --topology 0,1 --no-load --put l2xen.ko -- sh -ec '
		pmus() { echo "$(ls /sys/bus/event_source/devices | grep -c l2cache) PMUs"; }
		insmod l2xen.ko; insmod /l2cache_pmu.ko; rmmod l2xen; pmus
		dmesg | grep -c "not binding under Xen"
		rmmod l2cache_pmu; insmod /l2cache_pmu.ko; pmus' >out
	same "$(xargs <out)" "0 PMUs 1 2 PMUs"
}
