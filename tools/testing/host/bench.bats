#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The bounds on the figures of "make bench".
# bats file_tags=test,remembered
# shellcheck disable=SC2154 # measure.sh sets the arrays

load common
load ../bench/measure.sh

kernel=6.12
# shellcheck disable=SC2034 # for measure.sh
figures=$BATS_FILE_TMPDIR

# at_most WHAT VALUE BOUND
at_most() {
	(($2 > 0 && $2 <= $3)) && return
	echo "$1: $2 is not from 1 to $3"
	return 1
}

accesses_meet_targets() {
	local row rotation=5

	# Linux 6.1 has no l2core, so there the perf core rotates Falkor's events too.
	[[ $kernel != 6.1 ]] || rotation=21
	measure ours dsu
	for row in ours.{one-first:10,one-again:6,group-first:45,group-again:20,rotation:$rotation} \
		ours.{overflow:2,read:2,sample:5,sample-sibling:5,readd-1000:2} \
		dsu.{one-first:10,one-again:8,group-first:40,group-again:28,rotation:25,overflow:2}; do
		at_most "${row%:*}" "${accesses[${row%:*}]}" "${row#*:}"
	done
	[[ $kernel == 6.1 ]] || at_most ours.switch "${accesses[ours.switch]}" 6
}

# near_to ROW:INSTRUCTIONS...: each is at most 3% above what was measured on Linux 6.12.
# Both drivers run about a tenth more instructions when they are built for 6.1.
near_to() {
	local row percent=103

	[[ $kernel != 6.1 ]] || percent=115
	for row; do
		at_most "${row%:*}" "${instructions[${row%:*}]}" $((${row#*:} * percent / 100))
	done
}

instructions_have_not_grown() {
	local rotation=2688

	[[ $kernel != 6.1 ]] || rotation=5150
	measure ours dsu
	near_to ours.{one-first:1193,one-again:1062,group-first:5660,group-again:4360} \
		ours.{rotation:$rotation,overflow:152,read:189} \
		dsu.{one-first:1036,one-again:947,group-first:3740,group-again:3041} \
		dsu.{rotation:4850,overflow:137}
}

# fewer_accesses OURS:THEIRS...: in each row except that of a single read.
fewer_accesses() {
	local pair work

	for pair; do
		measure "${pair%:*}" "${pair#*:}"
		for work in one-first one-again group-first group-again rotation overflow; do
			at_most "${pair%:*}.$work" "${accesses[${pair%:*}.$work]}" \
				$((${accesses[${pair#*:}.$work]} - 1))
		done
	done
}

# bats test_tags=full
@test "fewer_accesses_on_servers" { fewer_accesses kunpeng:hisi grace:cspmu; }

same_at_scale() {
	local work

	measure ours
	for work in overflow read; do
		same "${instructions[ours.$work-1000]}" "${instructions[ours.$work]}"
	done
	at_most ours.readd-1000 "${instructions[ours.readd-1000]}" "${instructions[ours.readd-100]}"
}

# bats test_tags=full
@test "same_with_many_clusters" {
	local work

	measure ours many
	for work in one-again group-again overflow read; do
		same "${instructions[many.$work]}" "${instructions[ours.$work]}"
	done
}

# bats test_tags=full
@test "l2stat_is_cheap" {
	measure tool
	at_most l2stat-table "$(tool l2stat-table)" $(($(tool perf-table) - 1))
	at_most l2stat-csv "$(tool l2stat-csv)" $(($(tool perf-csv) - 1))
	at_most top-1000 "$(top_cost 1000)" $((12 * $(top_cost 100)))
	at_most top-1000 "$(top_cost 1000)" 12000000
	at_most record-1000 $(($(tool record-1000) - $(tool record-0))) 12000000
	at_most switch-user "$(tool switch-user)" 300
	at_most tool.top-1000 "${instructions[tool.top-1000]}" $((16 * 1024 - 1))
}

@test "small" {
	at_most bytes "$(cluster_bytes)" 8191
}

@test "accesses_meet_targets" { accesses_meet_targets; }
@test "fewer_accesses" { fewer_accesses ours:theirs dsu:arm; }
@test "instructions_have_not_grown" { instructions_have_not_grown; }
@test "same_at_scale" { same_at_scale; }

# bats test_tags=full
@test "accesses_meet_targets 6.1" { kernel=6.1 accesses_meet_targets; }
# bats test_tags=full
@test "instructions_have_not_grown 6.1" { kernel=6.1 instructions_have_not_grown; }
# bats test_tags=full
@test "same_at_scale 6.1" { kernel=6.1 same_at_scale; }

# advertised ROW: its four figures in the README's table.
advertised() {
	sed -n "s/^| $1 | //p" "$TOP/README.md" | tr -d ',|' | xargs
}

# of ARRAY WORK: the same four figures, as measured.
of() {
	local -n measured=$1

	echo "${measured[arm.$2]} ${measured[dsu.$2]} ${measured[theirs.$2]} ${measured[ours.$2]}"
}

# A rotation's instructions vary by up to 2% with the events that it finds on the counters.
@test "the_readme_has_these_figures" {
	local stated

	measure ours theirs dsu arm
	same "$(of accesses rotation)" "$(advertised 'Register accesses for one rotation')"
	same "$(of instructions one-first)" "$(advertised 'Instructions to count one event')"
	read -ra stated < <(advertised 'Instructions for one rotation')
	at_most dsu.rotation "${instructions[dsu.rotation]}" $((stated[1] * 102 / 100))
	at_most ours.rotation "${instructions[ours.rotation]}" $((stated[3] * 102 / 100))
}
