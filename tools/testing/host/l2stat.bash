# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # set for the suites that load this
# For tests of l2stat on the host: one build under ASan and UBSan, linked with
# the fake kernel of tools/l2stat/tests, and the sysfs files of a fake machine.

load common

SRC=$TOP/tools/l2stat
SANITIZED=$BUILD/l2stat-sanitized
SANITIZE=(-O0 -g -Werror "-fsanitize=address,undefined" -fno-sanitize-recover=all
	-U_FORTIFY_SOURCE)
# What a run holds until it exits is no leak; the parsers are checked for leaks.
L2STAT=(env ASAN_OPTIONS=detect_leaks=0 "$SANITIZED/fake")
PMUS=sys/bus/event_source/devices
CPUS=sys/devices/system/cpu
export LC_ALL=C

# A test that expects an error would run for ever if l2stat gave none.
BATS_TEST_TIMEOUT=300

# The Makefile links the fake kernel in, so the layout of the sources does not matter here.
sanitized_build() {
	local make=(make -j "$JOBS" -C "$SRC" O="$PWD/objects" CC=gcc CFLAGS="${SANITIZE[*]}")
	local wraps=("-Wl,--wrap="{fopen,glob,mkdir,syscall,ioctl,read,mmap,close,sched_{g,s}etaffinity})

	start_afresh
	"${make[@]}" install PREFIX=/usr DESTDIR="$PWD/a root"
	gcc -std=gnu11 -D_GNU_SOURCE "${SANITIZE[@]}" -c "$SRC/tests/fake_kernel.c"
	"${make[@]}" LDLIBS="$PWD/fake_kernel.o ${wraps[*]}"
	mv objects/l2stat fake
}

# The key of a step that compiles l2stat's sources.
l2stat_key() {
	echo "$(digest tools/l2stat tools/testing/host/l2stat.bash) $(gcc --version | sed -n 1p)"
}

need_l2stat() {
	host_packages bsdutils gcc jq libc6-dev libdw-dev libjansson-dev libjs-dygraphs libncurses-dev \
		libpcre2-dev perl python3
	step "$SANITIZED" "$(l2stat_key)" "building l2stat with sanitizers" sanitized_build
}

setup_file() {
	need_l2stat
}

l2stat() {
	"${L2STAT[@]}" "$@"
}

# values OPTION...: "ID,VALUE,ESTIMATED" for each cell of one frame.
values() {
	l2stat --csv "$@" -- true | tail -n +2 | cut -d, -f4,6,8 | xargs
}

# machine FAMILY COUNTERS ID...: two CPUs each, and the type is the id plus one.
machine() {
	local id dir

	for id in "${@:3}"; do
		dir=$PMUS/l2cache_$id
		mkdir -p "$dir"/{caps,events}
		echo "$1-r1p0" >"$dir/identifier"
		echo "$2" >"$dir/caps/counters"
		echo "$id" >"$dir/cluster_id"
		echo $((id + 1)) >"$dir/type"
		echo $((2 * id)) >"$dir/cpumask"
		echo $((2 * id))-$((2 * id + 1)) >"$dir/associated_cpus"
	done
}

# other_pmu NAME TYPE CPUS: l2core, or the CPUs' own PMU.
other_pmu() {
	mkdir -p "$PMUS/$1/events"
	echo "$2" >"$PMUS/$1/type"
	echo "$3" >"$PMUS/$1/cpus"
}

# cores PMU TYPE CPUS EVENT=CODE...
cores() {
	local event

	other_pmu "$1" "$2" "$3"
	for event in "${@:4}"; do
		echo "event=${event#*=}" >"$PMUS/$1/events/${event%=*}"
	done
}

# device NAME MODALIAS [DRIVER]
device() {
	mkdir -p "sys/bus/platform/devices/$1"
	echo "$2" >"sys/bus/platform/devices/$1/modalias"
	[[ ! ${3-} ]] || ln -s "../drivers/$3" "sys/bus/platform/devices/$1/driver"
}

# common_events PMU: it has each of Arm's common events, which a PMU may lack.
common_events() {
	local code

	for code in {0..63}; do
		printf 'event=0x%x\n' "$code" >"$PMUS/$1/events/common_$code"
	done
}

# thresholds PMU: the settings of SM6115.
thresholds() {
	mkdir "$PMUS/$1/format"
	echo config2:0-30 >"$PMUS/$1/format/low_threshold"
	echo config2:32-62 >"$PMUS/$1/format/mid_threshold"
}

# process PID THREAD...: a running process, and its further threads.
process() {
	local thread

	for thread; do
		mkdir -p "proc/$1/task/$thread"
	done
	echo "$1 (fake) R" >"proc/$1/stat"
}
