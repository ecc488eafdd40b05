#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2030,SC2031 # each test exports its own settings for the fake kernel
# l2stat with a fake kernel, on the machines of the boards table (boards.bash).

load l2stat
load boards

PORTABLE='llc_access llc_miss llc_miss_rate(%) llc_mpki ipc'

# rows ARGUMENT...: the CPUs of each row.
rows() {
	l2stat "$@" 2>notes | awk '$1 ~ /^[0-9]+$/ { print $2 }' | xargs
}

# headings ARGUMENT...: the table's headings, after those that label a row.
headings() {
	l2stat "$@" -- true 2>notes | sed -n 2p | sed -E 's/^(cluster +cpus|pid) +//' | xargs
}

# opened NAME: the code that each CPU counts for that name, with each repetition left out.
opened() {
	l2stat --task --per-kind --json -- true 2>notes |
		jq -r "select(.scope == \"kind\") | .values.$1 // empty" | xargs -r printf '0x%x\n' |
		uniq | xargs
}

# The header of a recording of top, whose rings the fake kernel leaves empty.
top_of() {
	l2stat record --by process -- true 2>notes | sed -n 1p
}

names_in_top() {
	top_of | jq -r '.columns[] | select(.shown and (.detail | not)) | .name' | xargs
}

# board FIXTURE ROWS ACCESS MISS: what a user gets there with no option.
board() {
	local columns=$PORTABLE

	$1
	[[ $4 ]] || columns='llc_access ipc'
	# These have a core whose event for stalls sysfs need not list.
	case $1 in
	pi3 | rk* | mt8195 | pixel6 | kunpeng*) columns+=' memory_stall(%)' ;;
	esac
	same "$(rows topology)" "$2"
	same "$(rows -- true)" "$2"
	same "$(headings)" "$columns"
	same "$(headings --task)" "$columns"
	same "$(chosen llc_access) / $(chosen llc_miss)" "$3 / $4"
	l2stat doctor >said
	[[ $(head -n 1 said) == "ok: l2stat, top, profile"* ]]
	same "$(grep -c ^problem said)" 0
}

# chosen NAME: the events that the kinds of core use for a portable name.
chosen() {
	l2stat list --json "$1" 2>notes | jq -r '.chosen // {} | .[]' | uniq | xargs
}

each_board() {
	local l2=(l2d_cache l2d_cache_refill) l3=(l3d_cache l3d_cache_refill)
	local mesh=(l2d_cache_refill ll_cache_miss_rd)

	case $1 in
	pi5*)			board "$1" 0-3 "${l3[@]}" ;;
	pi[34] | rk3568*)	board "$1" 0-3 "${l2[@]}" ;;
	rk3399)			board "$1" "0-3 4-5" "${l2[@]}" ;;
	rk3588* | mt8195 | vera | pixel6)
				board "$1" 0-7 "${l3[@]}" ;;
	phone)			board "$1" 0-6 l3d_cache "0xa2 l3d_cache_refill" ;;
	orin* | dgx_spark)	board "$1" "0-3 4-7" "${l3[@]}" ;;
	graviton* | cobalt)	board "$1" 0-7 "${mesh[@]}" ;;
	yitian | ampereone)	board "$1" 0-7 l2d_cache_refill '' ;;
	grace | altra | kunpeng920 | kunpeng_v3)
				board "$1" "0-3 4-7" "${mesh[@]}" ;;
	altra_* | kunpeng920_*)	board "$1" "0-1 2-3 4-5 6-7" "${mesh[@]}" ;;
	centriq)		board "$1" "0-1 2-3" "${l2[@]}" ;;
	sm6115)			board "$1" "0-3 4-7" "${l2[@]}" ;;
	*)			false ;;
	esac
}

# without_core_pmu FIXTURE ROWS WORD: doctor has one finding for that, whose remedy has WORD.
without_core_pmu() {
	$1
	same "$(rows topology)" "${2//+/ }"
	fails_with "'l2stat doctor' says why" l2stat -- true
	fails_with "problem: there is no core PMU" l2stat doctor
	{ l2stat doctor || true; } | grep -A1 "no core PMU" | grep "$3"
}

@test "a_cluster_pmu_counts_the_portable_names" {
	grace_with_the_kernels_driver
	same "$(values -c 0 -e llc_access,llc_miss)" "0,242000,0 0,241000,0 ,242000,0 ,241000,0"
	same "$(opened llc_access) $(opened llc_miss)" "0x17 0x37"
	same "$(headings)" "$PORTABLE $(echo {memory,read,write}_bandwidth\(MB/s\))"
}

# names ARGUMENT...: those of the first row in JSON.
names() {
	l2stat --json "$@" -- true 2>notes | sed -n 1p | jq -r '.values | keys_unsorted[]' | xargs
}

@test "programs_keep_their_columns_unless_those_were_wrong" {
	local portable=${PORTABLE/(%)/} rest='inst_retired l2d_cache l2d_cache_refill l2_hit l2_mpki'

	(mkdir pi && cd pi && pi5 && same "$(names | xargs -n 1 | sort | xargs)" \
		"$(xargs -n 1 <<<"l3d_cache l3d_cache_refill l3_miss $portable $rest" | sort | xargs)")
	altra_with_the_kernels_driver
	same "$(names | xargs -n 1 | sort | xargs)" \
		"$(xargs -n 1 <<<"bus_access $portable $rest" | sort | xargs)"
}

# An event that two columns share takes one counter, so all of them are exact.
@test "six_counters_hold_every_default" {
	pi5
	export FAKE_COUNTERS=6
	# The fake's counts are the codes, and a ratio above 100% would be marked.
	echo 0x17 5 >steps
	same "$(values --task 2>notes | xargs -n 1 | grep -vc ',[0-9.-]\+,0$')" 0
	same "$(l2stat encode l3d_cache llc_access llc_miss ipc l2_hit | grep -o '{' | wc -l)" 1
}

@test "every_command_fits_two_counters" {
	local scope

	graviton3
	process 4000 4000
	for scope in --task "--pid 4000" --per-core --per-kind "-c 0"; do
		# shellcheck disable=SC2086 # several words
		same "$(values $scope 2>notes | xargs -n 1 | grep -c ',,')" 0
	done
	l2stat compare --task -r 2 true true | grep llc_mpki
	same "$(names_in_top)" "llc_access llc_miss llc_miss_rate"
	same "$(FAKE_COUNTERS=6 names_in_top)" "${PORTABLE/(%)/}"
	l2stat doctor | grep "has 2 counters"
}

@test "counters_that_others_hold_are_planned_around" {
	pi5
	export FAKE_COUNTERS=6 FAKE_TAKEN=4
	same "$(values --task 2>notes | xargs -n 1 | grep -c ',,')" 0
	same "$(names_in_top)" "llc_access llc_miss llc_miss_rate"
}

@test "top_groups_the_cpus_that_share_a_cache" {
	local board

	for board in altra kunpeng920; do
		(mkdir $board && cd $board && ${board}_with_the_kernels_driver &&
			same "$(top_of | jq -c '[.machine.clusters[] | .cluster, .cpus]')" \
				'[0,"0-3",2,"4-7"]')
	done
}

@test "a_kernel_without_cgroup_events_is_named" {
	pi5
	FAKE_NO_CGROUPS=1 fails_with CONFIG_CGROUP_PERF l2stat top --by cgroup -n 1
	FAKE_COUNTERS=2 fails_with "do not fit" l2stat top -n 1 -e 1,2,3
}

@test "the_units_of_one_cluster_add_up" {
	kunpeng_v3
	same "$(values -e rd_spipe)" "0,48000,0 1,48000,0 ,96000,0"
}

@test "an_unknown_core_with_a_silent_l3_uses_other_events" {
	neoverse 0x410fdff0
	cache 3 0-7
	same "$(opened llc_access) $(opened llc_miss)" "0x17 0x37"
	grep "l3d_cache stays at 0 while l3d_cache_refill moves" notes
	[[ $(names) != *l3* ]]
	rm steps
	same "$(opened llc_access) $(opened llc_miss)" "0x2b 0x2a"
}

@test "no_ratio_is_built_on_doubtful_misses" {
	yitian
	same "$(values --task -e l3_mpki,ipc 2>notes | cut -d, -f2)" ""
	grep "l3d_cache stays at 0 while l3d_cache_refill moves" notes
	l2stat --task --json -e llc_access,llc_miss,llc_miss_rate,llc_mpki -- true 2>notes >out
	same "$(jq -c '[.values[]]' out)" "[23,null,null,null]"
	grep "llc_miss_rate has no value: ll_cache_rd stays at 0 while ll_cache_miss_rd moves" notes
	fails_with "cannot measure llc_miss: ll_cache_rd stays at 0" l2stat -e llc_miss
	l2stat doctor | grep "warning: .*EXTLLC"
}

# The recording's own counts show it, on any core and any machine.
@test "a_recording_shows_no_such_ratio_either" {
	pi5
	echo 0x16 0 >steps
	l2stat record -e l2d_cache,l2d_cache_refill,l2_mpki -o run.l2s -- true
	same "$(l2stat report --json run.l2s 2>notes | jq -c '[.values[]]' | uniq)" "[0,92,null]"
	grep "l2d_cache stays at 0 while l2d_cache_refill moves" notes
}

@test "equal_counts_prove_nothing" {
	graviton3
	printf '%s\n' '0x17 5000' '0x36 5000' '0x37 5000' >>steps
	same "$(values --task -e llc_miss_rate | cut -d, -f2)" 100
}

@test "last_level_events_that_count_the_l2_are_not_used" {
	graviton3
	printf '%s\n' '0x17 2048' '0x36 32768' '0x37 2048' >>steps
	same "$(headings)" "llc_access ipc"
	grep "count the core's own L2" notes
}

@test "a_code_above_63_may_be_absent" {
	mt8195
	echo event=0x4005 >"$PMUS"/armv8_cortex_a78/events/stall_backend_mem
	echo '[{"ArchStdEvent": "STALL_BACKEND_MEM"}, {"ArchStdEvent": "STREX_FAIL_SPEC"},
	       {"ArchStdEvent": "SVE_INST_SPEC"}]' >list.json
	same "$(values --per-kind --cpu-events list.json -e stall_backend_mem,strex_fail_spec | cut -d' ' -f1-4)" \
		"Cortex-A55,,0 Cortex-A55,,0 Cortex-A78,65556,0 Cortex-A78,440,0"
	fails_with "lacks the event" l2stat --cpu-events list.json -e sve_inst_spec
}

@test "listed_events_work_by_name" {
	orin_with_the_kernels_driver
	echo event=0x03 >"$PMUS"/armv8_cortex_a78/events/l1d_cache_refill
	l2stat --task --json -e bus_access,cycles,instructions,l1d_cache_refill -- true >out
	same "$(jq -c .values out)" '{"bus_access":25,"cycles":17,"instructions":8,"l1d_cache_refill":3}'
	same "$(values -c 0 -e bus_access,cycles,core_bus_access | cut -d' ' -f1-3)" \
		"0,25000,0 0,17000,0 0,100,0"
}

@test "a_named_pmu_is_the_only_one_that_counts" {
	rk3588
	same "$(values --per-kind -e armv8_cortex_a55/event=0x2a/)" \
		"Cortex-A55,168,0 Cortex-A76,,0 ,168,0"
	same "$(names -e armv8_cortex_a55/l3d_cache/,armv8_cortex_a76/l3d_cache/)" \
		"armv8_cortex_a55/l3d_cache/ armv8_cortex_a76/l3d_cache/"
	unit arm_dsu_0 0-3 "${L3[@]}"
	unit arm_dsu_1 4-7 "${L3[@]}"
	same "$(values -e arm_dsu_1/l3d_cache/)" "0,,0 1,43000,0 ,43000,0"
	fails_with "cannot tell its cores or tasks apart" l2stat --task -e arm_dsu/l3d_cache/ -- true
}

@test "kinds_of_core_are_named" {
	rk3588_vendor
	same "$(l2stat topology --json | jq -r .cores)" "Cortex-A55:0-3 Cortex-A76:4-7"
	same "$(l2stat --per-core -- true | awk '$1 == 3 || $1 == 4 { print $NF }' | xargs)" \
		"Cortex-A55 Cortex-A76"
	same "$(l2stat --per-core --json -- true | jq -r 'select(.id == 7) | .kind')" Cortex-A76
	# One PMU serves both kinds, so the task has an event on each of the CPUs.
	same "$(values --task --per-kind -e llc_miss)" "Cortex-A55,168,0 Cortex-A76,168,0 ,336,0"
}

@test "a_cluster_in_several_packages_has_none" {
	phone
	sockets 0-2 3-6
	same "$(l2stat topology --json | jq .package)" null
}

# fuse BYTES: as octal escapes.
fuse() {
	mkdir -p sys/bus/nvmem/devices/fuse
	{ head -c 160 /dev/zero | tr '\0' x; printf '%bxxxx' "$1"; } >sys/bus/nvmem/devices/fuse/nvmem
}

@test "doctor_reads_the_fuse_of_an_orin" {
	orin_with_our_driver
	l2stat -- true 2>&1 | grep "the clusters' PMUs are not used: a Tegra234 may trap writes"
	l2stat doctor | grep "fuse cannot be read"
	fuse '\01\0\0\0'
	l2stat doctor | grep "fuse is set.*never set allow_dsu_writes"
	fuse '\0\0\0\0'
	l2stat doctor | grep "fuse reads as clear.*no proof"
}

@test "doctor_tells_root_of_debians_paranoid_level" {
	pi5
	mkdir -p proc/sys/kernel
	echo 3 >proc/sys/kernel/perf_event_paranoid
	l2stat doctor | grep -A1 "warning: .*ordinary users and the l2stat service" | grep sysctl
	FAKE_DENY=1 fails_with "problem: perf_event_paranoid is 3" l2stat doctor
}

what_l2stat_makes_of_it() {
	l2stat topology --json
	l2stat list --json
	l2stat doctor
	values --per-core
	names
} 2>&1

a_dump_replays_as_the_same_machine() {
	$1
	mkdir -p sys/class/dmi/id proc
	echo SECRET | tee sys/class/dmi/id/product_serial >proc/cmdline
	l2stat doctor --dump dump.json
	same "$(grep -c -e SECRET -e "\"$(uname -n)\"" dump.json)" 0
	what_l2stat_makes_of_it >original
	mkdir replayed
	cd replayed || return
	"$TOP/tools/testing/replay-dump" ../dump.json
	what_l2stat_makes_of_it | diff ../original -
}

@test "a_dump_cannot_write_outside_its_folder" {
	echo '{"format": "l2stat-dump", "version": 1, "files": {"sys/../../x": ""}}' >dump.json
	fails_with "is not below sys or proc" "$TOP/tools/testing/replay-dump" dump.json
}

@test "a_users_metric_may_take_a_portable_name" {
	pi5
	echo '[{"MetricName": "llc_miss", "MetricExpr": "2 * l3d_cache"}]' >mine.json
	same "$(values --task --events mine.json -e llc_miss | cut -d, -f2)" 86
}

@test "each_board pi5" { each_board pi5; }
@test "each_board pi5_without_cache_files" { each_board pi5_without_cache_files; }
@test "each_board pi4" { each_board pi4; }
@test "each_board pi3" { each_board pi3; }
@test "each_board rk3399" { each_board rk3399; }
@test "each_board rk3588" { each_board rk3588; }
@test "each_board rk3588_vendor" { each_board rk3588_vendor; }
@test "each_board rk3568" { each_board rk3568; }
@test "each_board rk3568_vendor" { each_board rk3568_vendor; }
@test "each_board mt8195" { each_board mt8195; }
@test "each_board phone" { each_board phone; }
@test "each_board orin" { each_board orin; }
@test "each_board orin_with_the_kernels_driver" { each_board orin_with_the_kernels_driver; }
@test "each_board orin_with_our_driver" { each_board orin_with_our_driver; }
@test "each_board pixel6" { each_board pixel6; }
@test "each_board dgx_spark" { each_board dgx_spark; }
@test "each_board graviton3" { each_board graviton3; }
@test "each_board graviton5" { each_board graviton5; }
@test "each_board cobalt" { each_board cobalt; }
@test "each_board yitian" { each_board yitian; }
@test "each_board grace" { each_board grace; }
@test "each_board vera" { each_board vera; }
@test "each_board ampereone" { each_board ampereone; }
@test "each_board centriq" { each_board centriq; }
@test "each_board sm6115" { each_board sm6115; }
@test "each_board altra" { each_board altra; }
@test "each_board altra_with_the_kernels_driver" { each_board altra_with_the_kernels_driver; }
@test "each_board kunpeng920" { each_board kunpeng920; }
@test "each_board kunpeng920_with_the_kernels_driver" { each_board kunpeng920_with_the_kernels_driver; }
@test "each_board kunpeng_v3" { each_board kunpeng_v3; }
@test "without_core_pmu pi5_mainline 0-3 Raspberry" { without_core_pmu pi5_mainline 0-3 Raspberry; }
@test "without_core_pmu axion_without_pmu 0-3 enable" { without_core_pmu axion_without_pmu 0-3 enable; }
@test "without_core_pmu snapdragon820 0-1+2-3 device" { without_core_pmu snapdragon820 0-1+2-3 device; }
@test "without_core_pmu apple_m1 0-3+4-7 Apple" { without_core_pmu apple_m1 0-3+4-7 Apple; }
@test "a_dump_replays_as_the_same_machine yitian" { a_dump_replays_as_the_same_machine yitian; }
@test "a_dump_replays_as_the_same_machine orin_with_our_driver" { a_dump_replays_as_the_same_machine orin_with_our_driver; }
@test "a_dump_replays_as_the_same_machine altra_with_the_kernels_driver" { a_dump_replays_as_the_same_machine altra_with_the_kernels_driver; }
