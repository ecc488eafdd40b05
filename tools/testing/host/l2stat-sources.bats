#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# l2stat with a fake kernel, on machines that have other PMUs than ours, or only the cores'.

load l2stat

# shared FILE LIST...: each CPU of a list has that list in its FILE.
shared() {
	local list cpu

	for list in "${@:2}"; do
		for cpu in $(seq "${list%-*}" "${list#*-}"); do
			echo "$list" | install -D /dev/stdin "$CPUS/cpu$cpu/$1"
			[[ $1 != cache/* ]] || echo "${1//[^0-9]}" >"$CPUS/cpu$cpu/${1%/*}/level"
		done
	done
}

four_cores() {
	mkdir -p "$CPUS"/cpu{0..3}
	echo 0-3 | tee "$CPUS"/present >"$CPUS"/online
	cores armv8_pmuv3 1 0-3 l2d_cache=0x16 l2d_cache_refill=0x17 "$@"
}

clusters() {
	l2stat topology 2>notes | awk 'NR > 1 { print $2 }' | xargs
}

@test "clusters_come_from_the_best_topology" {
	four_cores
	same "$(clusters)" 0-3
	grep "all CPUs are one cluster" notes
	shared topology/cluster_cpus_list 0-2 3-3
	same "$(clusters)" "0-2 3"
	grep "taken from cluster_cpus" notes
	shared cache/index2/shared_cpu_list 0-1 2-3
	same "$(clusters)" "0-1 2-3"
	same "$(<notes)" ""
}

@test "notes_stay_out_of_the_data" {
	four_cores
	l2stat --json -- true 2>notes | jq -e .scope
	grep "all CPUs are one cluster" notes
	grep "from the cores' PMU (armv8_pmuv3)" notes
	same "$(l2stat --csv -- true 2>notes | awk -F, '{ print NF }' | sort -u)" 8
}

# The fake counts an event's code, so the value tells which event was opened.
@test "core_events_are_paired_by_name_and_level" {
	machine arm_dsu 6 0 1
	four_cores l3d_cache=0x2b bus_access=0x19
	common_events l2cache_0
	common_events l2cache_1
	echo 3 >"$PMUS"/l2cache_0/cache_level
	echo 2 >"$PMUS"/l2cache_1/cache_level
	same "$(values --per-core -e l3d_cache)" "0,43,0 1,43,0 2,22,0 3,22,0 ,130,0"
	same "$(values --per-core -c 0 -e bus_access)" "0,25,0 1,25,0 ,50,0"
	fails_with "only the whole cluster counts it" l2stat --per-core -e l3d_cache_wb
	fails_with "only the whole cluster counts it" l2stat --per-core -e 0x19

	echo '[{"EventName": "mine", "EventCode": 5, "CoreEvent": "its_twin"},
	       {"EventName": "its_twin", "EventCode": 99, "Unit": "cpu", "CacheLevel": 3}]' >mine.json
	same "$(values --per-core --events mine.json -e mine)" "0,99,0 1,99,0 2,,0 3,,0 ,198,0"
	sed -i 's/"its_twin"}/"its_twim"}/' mine.json
	fails_with "mine.json:1: CoreEvent of mine" l2stat --events mine.json
}

@test "a_column_with_no_value_says_why" {
	machine arm_dsu 6 0 1
	echo event=0x2b >"$PMUS"/l2cache_1/events/l3d_cache
	l2stat -e l3d_cache -- true 2>&1 | grep "l3d_cache: not counted on the clusters or cores that lack"
}

@test "unknown_hardware_needs_no_code" {
	machine acme_l4 4 0
	echo event=0x7 >"$PMUS"/l2cache_0/events/hits
	same "$(values)" "0,7,0 ,7,0"
	same "$(values -e 0x1234)" "0,4660,0 ,4660,0"
}

# Eight events for six counters.
@test "a_metric_keeps_its_events_in_one_group" {
	machine arm_dsu 6 0
	common_events l2cache_0
	l2stat encode bus_access l3_miss l3_read_hit memory_error prefetch_hit | sed 's/},{/\n/g' >groups
	grep 'event=0x2a,' groups | grep 'event=0x2b,'
	grep 'event=0xa0,' groups | grep 'event=0xa2,'
	grep 'event=0x500,' groups | grep 'event=0x502,'
}

# A node for a DSU whose firmware traps its PMU can hang the machine.
@test "doctor_offers_an_overlay_only_where_it_is_safe" {
	local root=sys/firmware/devicetree/base/compatible

	four_cores
	printf 'raspberrypi,5-model-b\0brcm,bcm2712\0' | install -D /dev/stdin $root
	l2stat doctor >said
	grep "profile, --task, --pid, --cgroup and --per-core work" said
	same "$(grep -ci 'overlay\|device tree' said)" 0
	printf 'qcom,qrb4210-rb2\0qcom,qrb4210\0' >$root
	l2stat doctor | grep overlay
}

@test "selftest_skips_what_it_cannot_reach" {
	machine qcom_falkor_l2 8 0
	echo 0 >"$PMUS"/l2cache_0/associated_cpus
	{ FAKE_CPUSET=0 l2stat selftest || true; } >said
	grep "^skip .* may run on none of its CPUs" said
	same "$(grep -c ^FAIL said)" 0
}

@test "profile_says_how_to_install_perf" {
	four_cores
	fails_with "apt install linux-perf" env PATH="$PWD" ASAN_OPTIONS=detect_leaks=0 \
		"$SANITIZED/fake" profile -- /bin/true
}

@test "profile_passes_the_frequency_on" {
	four_cores
	printf '#!/bin/sh\necho "$*" >arguments; exit 3\n' >perf
	chmod +x perf
	PATH=$PWD:$PATH l2stat profile --frequency 99 -- true >/dev/null || same $? 3
	[[ $(<arguments) == 'record -o perf.data -F 99 -e '* ]]
	fails_with "--frequency: it must be 1 or more" "$SANITIZED/fake" profile -F 0 -- true
	fails_with "--frequency does not go with 'top'" "$SANITIZED/fake" top -F 99
}

@test "profile_prints_a_command_that_can_be_pasted" {
	local words=(./app "it's" $'\e[2J\n' '' "\$(touch x)") line

	four_cores
	printf '#!/bin/sh\nprintf "%%s\\0" "$@" >arguments; exit 3\n' >perf
	touch app
	chmod +x perf app
	line=$(PATH=$PWD:$PATH l2stat profile -g -- "${words[@]}") || same $? 3
	[[ $line == '$ perf record -o perf.data -g -e armv8_pmuv3/event=0x17,'* && $line != *$'\e'* ]]
	mv arguments first
	PATH=$PWD:$PATH bash -c "${line#$ }" || same $? 3
	cmp first arguments
}

# Nobody reads the pipe. Without the signal, l2stat would wait for ever.
@test "a_blocked_pipe_does_not_hold_off_a_signal" {
	local status=0

	machine qcom_falkor_l2 8 {0..39}
	mkfifo pipe
	exec 7<>pipe
	timeout --preserve-status -k 30 -s TERM 1 "${L2STAT[@]}" --csv -i 0.001 >pipe || status=$?
	((status != 128 + 9))
}

@test "a_full_disk_ends_the_command_too" {
	machine qcom_falkor_l2 8 0
	l2stat -i 0.001 -o /dev/full -- perl -e 'sleep 20; print "survived"' >said 2>&1 || true
	grep "No space left" said
	same "$(grep -c survived said)" 0
}

# stage_breaks FOLDER: headers that a stage takes from a later one, or that a sink may not know.
stage_breaks() {
	local stage later

	later=$(sed -n 's/^STAGES\t:= //p' "$SRC/Makefile")
	for stage in $later; do
		later=${later#*"$stage"}
		grep -rE "#include \"(none${later// /|})/" "$1/$stage" || true
	done
	grep -rE '#include "(machine/|plan/plan|source/source)' "$1"/{derive,sink} || true
}

@test "stages_call_one_way" {
	same "$(stage_breaks "$SRC")" ""
	cp -r "$SRC" planted
	echo '#include "cmd/cmd.h"' >>planted/plan/pack.c
	echo '#include "machine/machine.h"' >>planted/sink/table.c
	same "$(stage_breaks planted | wc -l)" 2
}

# The two that remain belong to one thread and one call, as errno does.
@test "no_global_state" {
	same "$(objdump -t "$SANITIZED"/objects/*.o |
		awk '$3 == "O" && $4 ~ /^\.(bss|data)$/ && $NF !~ /^(__odr_asan|\.L)/ { print $NF }')" ""
}
