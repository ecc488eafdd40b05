#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The driver's source: the compiler's and sparse's warnings, and its layers. Each check also
# has to catch a planted error.
# bats file_tags=remembered

load common
load tree
load checkers
load layers

setup_file() {
	need_checkers
}

# planted_code FINDING CODE [sparse]: the module's own rules build CODE in place of the driver.
planted_code() {
	module_copy "$PWD"
	rm -r drivers
	mkdir -p drivers/perf
	plant drivers/perf/planted.c "$2"
	echo 'l2cache_pmu-y := drivers/perf/planted.o' >>Kbuild
	fails_with "$1" run_compiler "$PWD" "${3-}"
}

# planted_warnings [sparse]
planted_warnings() {
	planted_code missing-prototypes 'int f(void) { return 0; }' "$@"
	[[ ! ${1-} ]] ||
		planted_code noderef 'int f(int __user *p);\nint f(int __user *p) { return *p; }' "$@"
}

# warnings KERNEL: the guests' module is built with W=1 and -Werror.
warnings() {
	kernel_select "$1"
	need_module
	planted_warnings
}

# Debian 12's sparse cannot parse Linux 7, and Kbuild would quietly go on without. The folder
# is kept, since a file with a warning never leaves an object in it.
@test "compiler 6.12" {
	kernel_select 6.12
	need_kernel
	module_copy "$BUILD/warnings-$KERNEL"
	run_compiler "$BUILD/warnings-$KERNEL" sparse
	planted_warnings sparse
}

@test "warnings 5.10" { warnings 5.10; }
# bats test_tags=full
@test "warnings 6.1" { warnings 6.1; }
# bats test_tags=full
@test "warnings 7" { warnings 7; }

# The compiler warns of each use of a member that the plain build may not use.
# bats test_tags=full
@test "the_plain_build_uses_only_public_fields" {
	local restricted=KCFLAGS="-Werror -Wdeprecated-declarations -include $PWD/restricted.h"

	kernel_select 6.12-plain
	need_kernel
	restricted_header "$KERNEL_DIR"/root/usr/src/*-common/include/linux/perf_event.h >restricted.h
	module_copy "$PWD"
	# The build then fails if it needs any file of that folder.
	rm -r drivers/perf/l2cache/shim
	module_make "$PWD" "$restricted"
	echo 'u64 f(struct perf_event *e);u64 f(struct perf_event *e) { return e->tstamp; }' \
		>>drivers/perf/l2cache/perfcore/plain.c
	fails_with 'is deprecated' module_make "$PWD" "$restricted"
}

# planted_in FILE TEXT FINDING CHECK
planted_in() {
	rm -rf copy
	mkdir -p copy/{counters,fw,hw,pmu,unit}
	echo "$2" >"copy/$1"
	fails_with "$3" silent "$4" copy
}

@test "layers" {
	local words check

	# A family that one of the two lists missed would escape the tests that go by them.
	same "$(families | xargs)" \
		"$(sed -n '/^if /,$ s/^config L2CACHE_PMU_\(.*\)/\L\1/p' "$TOP/Kconfig" |
			LC_ALL=C sort | xargs)"
	register_stems >/dev/null
	words=$(vendor_words)
	echo "# the core may not say: ${words//$'\n'/ }"
	for check in includes_that_go_up perf_out_of_place words_out_of_place; do
		silent $check "$TOP/drivers/perf/l2cache"
	done
	planted_in unit/a.c '#include "../pmu/pmu.h"' 'may not include' includes_that_go_up
	planted_in unit/a.c '#include "../counters/internal.h"' 'may not include' includes_that_go_up
	planted_in counters/a.c 'struct perf_event *event;' perf_event perf_out_of_place
	planted_in pmu/a.c 'event->tstamp = 0;' tstamp perf_out_of_place
	planted_in unit/a.c "int ${words##*$'\n'};" unit/a.c words_out_of_place
}

@test "calls_go_one_way" {
	local pair

	kernel_select 6.12
	need_module
	silent calls_in_a_circle "$MODULE_DIR/drivers"
	for pair in 'f g' 'g f'; do
		# shellcheck disable=SC2086 # two words
		printf 'void %s(void); void %s(void) { %s(); }' ${pair#* } $pair |
			"${CROSS_COMPILE}gcc" -xc -c -o "${pair% *}.o" -
	done
	fails_with 'contains a loop' silent calls_in_a_circle .
}

# stale_faults LIST: those whose text has left the driver. Planting would find out much later.
stale_faults() (
	fault() {
		[[ $(<"$TOP/drivers/perf/l2cache/$4") == *"$5"* ]] || echo "$4 no longer has: $5"
	}
	fatal_fault() { fault "$@"; }
	declare -A PLACES
	# shellcheck source=tools/testing/faults
	. "$1"
)

@test "faults_can_be_planted" {
	silent stale_faults "$TOP/tools/testing/faults"
	echo "fault dsu count none module.c 'no such text' ''" >planted
	fails_with 'no longer has' silent stale_faults ./planted
}
