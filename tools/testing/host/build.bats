#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Building and installing the module and l2stat as a user would.
# bats file_tags=test,remembered

load common
load tree

setup_file() {
	MORE_PACKAGES+=("${PACKAGING[@]}")
	need_host
	need_kernel
}

kernel_select 6.12
INSTALL_SOURCES=(dkms.conf tools/l2stat tools/packaging)

# start_from_objects DIR: the module's sources, with the objects of the guests' module. That
# was a plain make in a fresh copy. What is linked is left out, so make has to produce it.
start_from_objects() {
	need_module
	mkdir -p "$1"
	flock "$MODULE_DIR.lock" cp -a "$MODULE_DIR"/{drivers,include} "$1"
	# Kbuild compiles again if the command that it recorded names another folder.
	find "$1" -name '.*.cmd' -exec sed -i "s|$(realpath "$MODULE_DIR")/|$1/|g" {} +
	module_copy "$1"
}

@test "plain_make_builds_the_module_alone" {
	start_from_objects "$PWD"
	rsync -a --exclude='*.o' "$TOP/tools" .
	module_make "$PWD"
	same "$(find . -name '*.ko' -o -name build)" ./l2cache_pmu.ko
	grep -aq 'alias=acpi\*:QCOM8130:' l2cache_pmu.ko
	make clean
	same "$(find . -name '*.o' -o -name '*.ko' -o -name '*.cmd' -o -name '*.mod*')" ""
}

# Each back end left out, and all of them: the DSU machine shows that the rest still works.
@test "back_ends_can_be_left_out" {
	local machine=dsu names name all=() puts=() wanted=()

	names=$(families)
	start_from_objects "$PWD/src"
	for name in $names; do
		all+=("CONFIG_L2CACHE_PMU_${name^^}=n")
		module_make "$PWD/src" "${all[-1]}"
		cp src/l2cache_pmu.ko "no-$name.ko"
		same "$("${CROSS_COMPILE}nm" "no-$name.ko" | grep -c " l2c_$name$")" 0
		puts+=(--put "no-$name.ko")
		[[ $name == "$machine" ]] && wanted+=("no-$name.ko 0") || wanted+=("no-$name.ko 3")
	done
	module_make "$PWD/src" "${all[@]}"
	cp src/l2cache_pmu.ko none.ko

	# shellcheck disable=SC2016 # for the guest's shell
	same "$("$TOP/tools/vm/run" --machine $machine --no-load --timeout 300 "${puts[@]}" \
		--put none.ko -- sh -ec '
		for ko in no-*.ko none.ko; do
			insmod $ko
			echo $ko $(ls /sys/bus/event_source/devices | grep -c l2cache)
			rmmod l2cache_pmu
		done' | xargs)" "${wanted[*]} none.ko 0"
}

@test "install_and_uninstall" {
	local where=(DESTDIR="$PWD/stage" PREFIX=/opt)

	start_from_objects "$PWD"
	(cd "$TOP" && cp -r --parents -t "$OLDPWD" "${INSTALL_SOURCES[@]}")
	make -j "$JOBS" l2stat CFLAGS=-O0
	module_make "$PWD" install "${where[@]}"
	if [[ $(uname -m) != aarch64 ]]; then
		same "$(find stage -name 'l2stat*')" ""
		make install-l2stat CFLAGS=-O0 "${where[@]}"
	fi
	same "$(find stage -type f -printf '%f\n' | sort | xargs)" \
		"l2cache-pmu.conf l2cache_pmu.ko l2stat l2stat l2stat.1"
	test -f "stage/lib/modules/$(<"$KERNEL_DIR/release")/updates/l2cache_pmu.ko"
	module_make "$PWD" uninstall "${where[@]}"
	same "$(find stage -type f)" ""

	module_make "$PWD" install "${where[@]}" INSTALL_MOD_PATH="$PWD/board"
	same "$(find stage board -name '*.ko' | cut -d/ -f1)" board
}

@test "l2stat_builds_without_dygraphs" {
	make -j "$JOBS" -C "$TOP/tools/l2stat" O="$PWD" CFLAGS=-O0 DYGRAPHS=/nowhere
	./l2stat report "$TOP/tools/l2stat/tests/version-1.l2s" | grep total
	fails_with "install libjs-dygraphs" \
		./l2stat report --html -o page "$TOP/tools/l2stat/tests/version-1.l2s"
	make -C "$TOP/tools/l2stat" O="$PWD" CFLAGS=-O0
	./l2stat report --html -o page "$TOP/tools/l2stat/tests/version-1.l2s"
}

# builds_plain TEXT ARGUMENT...: make says TEXT, and would compile nothing of the shim.
builds_plain() {
	module_make "$PWD" -n "${@:2}" >log 2>&1 || true
	grep -F "making the plain build because $1" log
	grep -F 'CONFIG_L2CACHE_PMU_SHIM=y' log
	grep -q perfcore/plain.c log
	same "$(grep -c 'shim/.*\.c' log)" 0
}

@test "a_newer_kernel_gets_the_plain_build" {
	module_copy "$PWD"
	builds_plain 'Linux 7.4 is newer' VERSION=7 PATCHLEVEL=4
	module_make "$PWD" -n VERSION=7 PATCHLEVEL=4 CONFIG_L2CACHE_PMU_SHIM=y >log 2>&1 || true
	grep -q shim/migrate.c log
}

@test "so_does_one_for_which_the_shim_does_not_compile" {
	module_copy "$PWD"
	sed -i 's/->tstamp/->renamed/' drivers/perf/l2cache/shim/times.c
	builds_plain 'the shim does not compile'
}

@test "an_old_kernel_gets_one_error" {
	module_copy "$PWD"
	fails_with 'needs Linux 5.10 or later' module_make "$PWD" -k VERSION=5 PATCHLEVEL=4
	same "$(module_make "$PWD" -k VERSION=5 PATCHLEVEL=4 2>&1 | grep -c 'needs Linux')" 1
}

# bats test_tags=full
@test "packages_pass_lintian" {
	host_packages lintian
	L2VM_BUILD=$PWD make -C "$TOP" deb
	same "$(find deb -name '*.deb' | wc -l)" 2
	lintian --fail-on error,warning deb/*.deb
}

@test "other_hosts_are_told_what_to_type" {
	module_copy "$PWD"
	fails_with 'make demo' make ARCH=x86
	fails_with 'CROSS_COMPILE=' make ARCH=x86
}

@test "missing_headers_are_named" {
	module_copy "$PWD"
	fails_with 'No kernel headers in /nowhere' make ARCH=arm64 KDIR=/nowhere
}
