#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# l2stat with event lists and event names that were written for perf.

load l2stat

list() {
	l2stat list --identifier arm_dsu "$@" 2>notes
}

# The fake counts an event's code times its PMU's type: 1 for the cluster, 100 for each core.
a_dsu_and_its_cores() {
	machine arm_dsu 6 0
	other_pmu armv8_pmuv3_0 100 0-1
	common_events l2cache_0
	common_events armv8_pmuv3_0
}

@test "standard_events_get_their_codes" {
	echo '[{"ArchStdEvent": "L3D_CACHE_WB"},
	       {"ArchStdEvent": "bus_access_rd", "EventName": "mine"},
	       {"ArchStdEvent": "unheard_of", "EventName": "own", "EventCode": 7}]' >std.json
	list --events std.json >out
	grep -A1 '^  l3d_cache_wb  *0x2c' out | grep "Write-backs from L3"
	grep '^  mine  *0x60' out
	grep '^  own  *0x07' out
	same "$(<notes)" ""
	echo '[{"ArchStdEvent": "unheard_of"}]' >std.json
	fails_with "std.json:1: ArchStdEvent 'unheard_of' is none" \
		l2stat list --identifier arm_dsu --events std.json
}

@test "a_cpus_list_counts_on_the_cores" {
	a_dsu_and_its_cores
	mkdir 'a76[1]'
	echo '[{"ArchStdEvent": "BUS_ACCESS"}, {"ArchStdEvent": "INST_RETIRED"},
	       {"EventName": "OWN", "EventCode": "0x101"}]' >'a76[1]/events.json'
	echo '[{"MetricName": "m", "MetricExpr": "BUS_ACCESS + cycles", "MetricGroup": "Default"},
	       {"MetricName": "slots", "MetricExpr": "own / #slots"},
	       {"MetricName": "choice", "MetricExpr": "1 if own else 2"}]' >'a76[1]/a-metrics.json'
	same "$(values --cpu-events 'a76[1]' -e bus_access,core_bus_access,own,m 2>notes)" \
		"0,25,0 0,5000,0 0,51400,0 0,8400,0 ,25,0 ,5000,0 ,51400,0 ,8400,0"
	grep "slots needs '#slots'" notes
	grep "a-metrics.json:3: MetricExpr of choice" notes
	same "$(values --cpu-events 'a76[1]')" "$(values)"
	install -D 'a76[1]/events.json' etc/l2stat/cpu-events.d/a76.json
	same "$(values -e own)" "0,51400,0 ,51400,0"
}

@test "a_cpus_list_given_as_the_clusters_gets_a_warning" {
	local entry

	for entry in '"EventName": "CPU_CYCLES", "EventCode": "0x11"' '"ArchStdEvent": "BR_PRED"'; do
		echo "[{$entry}]" >core.json
		list --events core.json >out
		grep "core.json:1: .* seems to be the CPU's.*--cpu-events" notes
		echo "[{$entry, \"Unit\": \"l2cache\"}]" >core.json
		list --events core.json | cmp - out
		same "$(<notes)" ""
	done
}

@test "other_hardware_is_passed_over_unjudged" {
	local unit

	echo '[{"EventName": "pages", "ConfigCode": "0x2a", "Unit": "acme_ddr"},
	       {"EventName": "9 bad", "ConfigCode": "0x123456", "Unit": "arm_cmn", "Compat": "("},
	       {"EventName": 7, "Compat": "acme-.*"},
	       {"MetricName": "pages_rate", "MetricExpr": "pages / duration_time"}]' >other.json
	same "$(list --events other.json)" "$(l2stat list --identifier arm_dsu)"
	grep "other.json:1: acme_ddr is the Unit of other hardware.*: 2$" notes
	grep "pages_rate needs 'pages'" notes
	for unit in l2cache L2CACHE_0 arm_dsu arm_dsu_1 DSU L3; do
		echo "[{\"EventName\": \"mine\", \"EventCode\": 1, \"Unit\": \"$unit\"}]" >ours.json
		list --events ours.json mine | grep "Events of the cluster"
	done
}

@test "ignored_keys_get_a_warning" {
	echo '[{"EventName": "a", "EventCode": 1, "UMask": "0x00", "Invert": 0},
	       {"EventName": "b", "EventCode": 2, "umask": "0x4", "Filter": "x=1"},
	       {"EventName": "c", "EventCode": 3, "UMask": 1}]' >keys.json
	list --events keys.json | grep '^  b  *0x02'
	same "$(cut -d' ' -f2,3 notes | xargs)" "keys.json:2: UMask keys.json:2: Filter"
}

@test "broken_json_shows_the_place" {
	printf '[\r\n {"EventName": "\xc3\xa9", "EventCode": 1},]\r\n' >bad.json
	list --events bad.json || true
	grep "bad.json:2: .*no comma after the last item" notes
	same "$(tail -n 2 notes | sed 's/ *$//')" \
		"$(printf 'l2stat:      {"EventName": "\xc3\xa9", "EventCode": 1},]\nl2stat: %41s' ^)"
	printf '// ours\n[]' >bad.json
	fails_with "JSON has no comments" l2stat list --identifier arm_dsu --events bad.json
	echo >bad.json
	fails_with "the file is empty" l2stat list --identifier arm_dsu --events bad.json
}

# With the C library's matcher, these do not end.
@test "runaway_patterns_get_an_answer" {
	cat >slow.json <<-'END'
	[{"EventName": "no", "EventCode": 1, "Compat": "((((((((^a?$|^b?$)+)+)+)+)+)+)+)+"},
	 {"EventName": "yes", "EventCode": 2, "Compat": "((((((((^a?$|.?)+)+)+)+)+)+)+)+"}]
	END
	same "$(ulimit -t 20; list --events slow.json | grep -oE '^  (no|yes) ')" "  yes "
}

@test "perfs_spellings_count" {
	local word

	a_dsu_and_its_cores
	for word in r2a R0x2A config=0x2a l2cache_0/event=0x2a/ l2cache/l3d_cache_refill/ \
		    l2cache_0/name=x,config=42/; do
		same "$(values -e "$word,0x10")" "0,42,0 0,16,0 ,42,0 ,16,0"
	done
	same "$(values -e armv8_pmuv3/event=0x2a/,cpu/l3d_cache/)" \
		"0,8400,0 0,8600,0 ,8400,0 ,8600,0"
	fails_with "no PMU 'arm_cmn_0'" l2stat -e arm_cmn_0/event=1/
	fails_with "no modifier" l2stat -e l2cache_0/event=1/u
	fails_with "no setting 'umask'" l2stat -e l2cache_0/event=1,umask=2/
	machine arm_dsu 6 1
	same "$(values -e l2cache_1/event=1/)" "0,,0 1,2,0 ,2,0"
}
