#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The rows of scope "system", from the PMUs of a CMN mesh.

load l2stat
load meshes

system_values() {
	l2stat --json "$@" -- true | jq -c 'select(.scope == "system") | .values'
}

@test "each_generation_and_kernel_has_its_names" {
	local fixture node

	for fixture in cmn600_on_6_1:5 cmn650_on_6_12:5 cmn700_on_6_12:0x200 s3_r2_on_7:0x200; do
		rm -rf sys
		machine arm_dsu 6 0
		"${fixture%:*}"
		node=$((${fixture#*:}))
		same "$(system_values -e llc_miss,llc_access,memory_retries,memory_requests | jq -c '[.[]]')" \
			"[$((0x10000 + node)),$((0x20000 + node)),$((0xc0000 + node)),$((0xd0000 + node))]"
	done
}

@test "a_missing_event_is_named" {
	machine arm_dsu 6 0
	common_events l2cache_0
	s3_r2_on_7
	same "$(system_values 2>notes | jq -r 'keys_unsorted | join(" ")')" \
		"llc_access llc_miss llc_miss_rate memory_bandwidth memory_retry_rate"
	grep "peer_bandwidth is not shown: this generation" notes
	fails_with "cannot measure peer_bandwidth" l2stat -e peer_bandwidth -- true
	l2stat list peer | grep "unavailable"
}

@test "meshes_stand_beside_the_clusters_and_stay_out_of_their_total" {
	altra_with_meshes
	same "$(l2stat --csv -e llc_miss -- true | cut -d, -f3,4,6 | tail -n +2 | xargs)" \
		"cluster,0,42 cluster,1,84 total,,126 system,0,65541 system,1,131082"
	l2stat --json -e memory_bandwidth -- true | jq -se 'map(.scope) == ["system", "system"] and
		(.[0] | .values.memory_bandwidth * 1e6 * .seconds / 64 | round) == 65536'
	same "$(system_values -c 0)" ""
}

@test "a_mesh_is_never_divided" {
	altra_with_meshes
	fails_with "belongs to the whole machine" l2stat --task -e memory_bandwidth -- true
	fails_with "tasks can be ranked by" l2stat top -e memory_bandwidth -n 1
}

@test "a_pair_that_never_runs_is_parted_and_said" {
	altra_with_meshes
	FAKE_COUNTERS=2 FAKE_TAKEN=1 system_values -e memory_retry_rate 2>notes |
		jq -se 'map(.memory_retry_rate | round) == [92, 92]'
	grep "cannot run two events at once" notes
}

@test "prometheus_has_series_of_their_own" {
	altra_with_meshes
	l2stat --prometheus -e llc_miss,memory_retry_rate -- true >out
	grep -Fx 'l2stat_system_events_total{system="0",name="llc_miss",unit=""} 65541' out
	grep -F 'l2stat_system_metric{system="1",name="memory_retry_rate",unit="%"} 92.3' out
	same "$(grep -c '^l2stat_events_total' out)" 2
}

@test "a_recording_keeps_the_rows" {
	altra_with_meshes
	l2stat record -i 1ms -n 3 -o run.l2s
	same "$(l2stat report --json -i 100 -e llc_miss run.l2s | jq -c '[.scope, .values[]]' | xargs)" \
		"[cluster,126] [cluster,252] [total,378] [system,196623] [system,393246]"
	l2stat report -e memory_retry_rate run.l2s | grep -Ex '1 +92.31'
	l2stat report --trace -e memory_bandwidth run.l2s | grep -F '"name":"system 1"'
	same "$(l2stat report --csv -c 0 run.l2s | grep -c system)" 0
	sed 's/"scope":"system"/"scope":"pid"/' run.l2s >bad.l2s
	fails_with "bad.l2s:2: a row's scope" l2stat report bad.l2s
}

@test "compare_judges_the_system" {
	local work="echo $((0x10005))"

	altra_with_meshes
	l2stat record -r 3 -o old.l2s -- sh -c "$work 1000 >>work"
	fails_with "failed" l2stat compare -r 3 --fail-if 'system_llc_miss > +5%' old.l2s \
		"$work 900000 >>work"
	l2stat compare -r 3 --fail-if 'llc_miss > +5%' old.l2s "$work 900000 >>work" |
		grep memory_bandwidth
}
