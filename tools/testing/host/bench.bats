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
	local row

	measure ours dsu
	for row in ours.{one-first:10,one-again:6,group-first:45,group-again:20,rotation:5} \
		ours.{overflow:2,read:2,sample:5,sample-sibling:5,readd-1000:2} \
		dsu.{one-first:10,one-again:8,group-first:40,group-again:28,rotation:7,overflow:2}; do
		at_most "${row%:*}" "${accesses[${row%:*}]}" "${row#*:}"
	done
	[[ $kernel == 6.1 ]] || at_most ours.switch "${accesses[ours.switch]}" 6
}

fewer_instructions() {
	local work

	measure ours theirs
	for work in one-first one-again group-first group-again rotation overflow; do
		at_most "ours.$work" "${instructions[ours.$work]}" \
			$((${instructions[theirs.$work]} - 1))
	done
}

# One event alone cannot repay the locks and the checks of the overflow flags; see the manual.
fewer_instructions_on_a_dsu() {
	local work one=830

	measure dsu arm
	# Both drivers run more instructions when built for 6.1; arm_dsu_pmu takes 582, not 528.
	[[ $kernel != 6.1 ]] || one=850
	for work in group-first group-again rotation overflow; do
		at_most "dsu.$work" "${instructions[dsu.$work]}" \
			$((${instructions[arm.$work]} - 1))
	done
	at_most dsu.one-first "${instructions[dsu.one-first]}" $one
	at_most dsu.one-again "${instructions[dsu.one-again]}" $one
}

# bats test_tags=full
@test "fewer_accesses_on_servers" {
	local pair work

	measure kunpeng hisi grace cspmu
	for pair in kunpeng:hisi grace:cspmu; do
		for work in one-first one-again group-first group-again rotation overflow; do
			at_most "${pair%:*}.$work" "${accesses[${pair%:*}.$work]}" \
				$((${accesses[${pair#*:}.$work]} - 1))
		done
	done
}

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
	at_most tool.top-1000 "${instructions[tool.top-1000]}" $((16 * 1024 - 1))
}

@test "small" {
	at_most bytes "$(cluster_bytes)" 8191
}

@test "accesses_meet_targets" { accesses_meet_targets; }
@test "fewer_instructions" { fewer_instructions; }
@test "fewer_instructions_on_a_dsu" { fewer_instructions_on_a_dsu; }
@test "same_at_scale" { same_at_scale; }

# bats test_tags=full
@test "accesses_meet_targets 6.1" { kernel=6.1 accesses_meet_targets; }
# bats test_tags=full
@test "fewer_instructions 6.1" { kernel=6.1 fewer_instructions; }
# bats test_tags=full
@test "fewer_instructions_on_a_dsu 6.1" { kernel=6.1 fewer_instructions_on_a_dsu; }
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
