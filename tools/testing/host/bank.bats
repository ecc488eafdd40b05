#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The KUnit suites of the code that allocates and reads counters, built natively under ASan
# and UBSan. Each fault that is planted in that code must make one of them fail.
# bats file_tags=remembered

load common

setup_file() {
	host_packages gcc libc6-dev
}

DRIVER=$TOP/drivers/perf/l2cache
SUITES=$TOP/tools/testing/kernel
UNIT=$TOP/tools/testing/unit

# compile ARGUMENT...: a copy in planted/ takes the place of the driver's.
compile() {
	gcc -std=gnu11 -O1 -g -Wall -Werror -fsanitize=address,undefined -fno-sanitize-recover=all \
		-include "$UNIT/kernel.h" -Iplanted -I"$DRIVER" -I"$TOP/include" -I"$UNIT" \
		-idirafter empty "$@"
}

# unit/kernel.h stands in for all of them.
empty_kernel_headers() {
	mkdir -p empty/linux
	sed -nE 's|^#include <(linux/\w+\.h)>|empty/\1|p' "$DRIVER"/counters/*.[ch] "$TOP"/include/*.h \
		"$SUITES"/*.c | xargs touch
}

# suite SUITE [CASE]
suite() {
	empty_kernel_headers
	compile -o "$1" "$SUITES/$1_kunit.c" "$UNIT/runner.c" && timeout 300 "./$1" "${@:2}"
}

# fault SUITE CASE MESSAGE FILE OLD NEW: the case fails with NEW for OLD in FILE of counters/.
# The first tests show that it passes without that change.
fault() {
	local source

	source=$(<"$DRIVER/counters/$4")
	same "$(grep -cF -- "$5" <<<"$source") places to plant in" "1 places to plant in"
	mkdir planted
	cp -r "$DRIVER/counters" planted
	echo "${source/"$5"/"$6"}" >"planted/counters/$4"
	fails_with "$3" suite "$1" "$2"
}

# oracle MESSAGE FILE OLD NEW
oracle() {
	fault bank against_the_oracle "$@"
}

@test "suite alloc" { suite alloc; }
@test "suite bank" { suite bank; }
@test "suite count" { suite count; }

@test "catches a_shared_sampler" {
	fault alloc every_sequence 'wanted used & ~s->alloc.shareable' \
		layout.c '(u32)!alone << counter' 'BIT(counter)'
}

@test "catches a_reload_that_does_not_pause" {
	fault count reloads_at_every_edge 'wanted f.counted - ctrs->counter[5].total <= 2' \
		count.c 'c->last > c->max / 2' false
}

@test "catches a_lost_lap" {
	fault count totals_at_every_edge 'total >= least' count.c ' + c->max + 1;' ';'
}

@test "catches an_unreported_wait" {
	oracle 'wanted count_of' internal.h 'r->waited += now - r->since;' ';'
}

@test "catches a_wait_hidden_by_a_stale_time" {
	fault bank a_stale_time_hides_no_wait 'now(w)) > 0' \
		internal.h 'r->waited++;' ';'
}

@test "catches a_column_taken_from_its_holder" {
	oracle 'wanted count_of' sched.c ' && !layout_conflicts(layout, sel)' ''
}

@test "catches counts_lost_with_the_power" {
	oracle 'wanted count_of' count.c 'ctrs->counter[i].last = 0;' ''
}

@test "catches an_evicted_pinned_group" {
	oracle 'wanted of_group == 0' preempt.c '!(r->pinned && keeps_its_leader(r))' true
}

@test "catches a_crowded_exclusive_group" {
	oracle 'exclusive && running > 1' sched.c '(is_exclusive(group) ||' '(false ||'
}

@test "catches a_late_alarm" {
	oracle 'wanted due & ~w->flags' count.c 'l2c_claim_count(claim)' 'claim->base'
}

@test "catches a_starved_group" {
	oracle 'a group starves' rotate.c 'min(ctrs->nr_waiting, MAX_PASSED_OVER)' \
		'min(ctrs->nr_waiting, 1U) * (now >> 22 & 1)'
}

@test "catches sharers_that_queue_one_by_one" {
	fault bank a_rival_of_a_thousand_sharers 'wanted check' \
		rotate.c '			l2c_counters_fill(ctrs, now);' ''
}

@test "catches exclusiveness_that_outlives_its_owner" {
	fault bank privileges_end_with_the_leader 'wanted check(w, other) == 0' \
		internal.h 'r->exclusive && keeps_its_leader(r)' 'r->exclusive'
}
