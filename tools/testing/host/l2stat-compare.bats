#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# l2stat compare: its statistics, its rules and its runs. SEED picks the simulated noise.
# shellcheck disable=SC2016 # inner shells and sed expand these

load l2stat

# "./app NAME N..." causes the next of its N refills at each run, out of 10,000 accesses.
# The fake kernel adds 42 and 43 of its own, which the program makes up for.
a_dsu_and_a_program() {
	machine arm_dsu 6 0
	common_events l2cache_0
	cat >app <<-'END'
	#!/bin/sh
	echo "$1" | tee -a order
	shift $((($(grep -cx "$1" order) - 1) % ($# - 1) + 1))
	printf '0x2a %d\n0x2b %d\n' $(($1 - 42)) $((10000 - 43)) >>work
	END
	chmod +x app
}

OLD='./app a 1000 1010 990 1020 980'
NEW='./app b 1200 1210 1190 1220 1180'

# field KEY: of B's first line, rounded to two places.
field() {
	jq -sr ".[1] | [$1] | map(if type == \"number\" then . * 100 | round / 100 else . end) |
		join(\" \")"
}

@test "equal_programs_are_seldom_called_different" {
	gcc -std=gnu11 -D_GNU_SOURCE -O2 -I"$SRC" -o chance "$SRC"/{tests/chance,derive/statistics}.c -lm
	./chance "${SEED:-1}" | remark
}

@test "the_gate_is_seldom_wrong" {
	gcc -std=gnu11 -D_GNU_SOURCE -O2 -I"$SRC" -o gate "$SRC"/{tests/gate,derive/{rule,statistics}}.c \
		"$SRC"/base/{message,terminal,text,util}.c -ljansson -lm
	./gate "${SEED:-1}" "${TRIALS:-1000}" | remark
}

# The means differ by 200 with a standard error of 10. With 8 degrees of freedom, and
# half of the risk for each of the two lines, Student's t is 2.7515.
@test "the_figures_are_right" {
	a_dsu_and_a_program
	l2stat compare -r 5 -w 0 --json -e l3d_cache_refill "$OLD" "$NEW" >out
	same "$(field '.samples, .mean, .stddev, .min, .max, .percent, .finding' <out)" \
		"5 1200 15.81 1180 1220 20 more"
	same "$(field '.difference_low, .difference_high' <out)" "172.48 227.52"
	l2stat compare -r 5 -e l3_miss,l3d_cache "$NEW" "$OLD" | tee /dev/stderr | tr -s ' ' >out
	grep -x "l3_miss(%) A 12.00 0.1581" out
	grep -x " B 10.00 0.1581 -16.7% -19.[0-9]% to -14.[0-9]% less" out
	grep -x " B 10000 0 +0.0% +0.0% to +0.0% no difference" out
}

@test "runs_take_turns_after_a_warm_up" {
	a_dsu_and_a_program
	l2stat compare -r 3 -w 2 --json -e l3d_cache_refill './app a 9999 9999 100 100 100' \
		'./app b 9999 9999 50 50 50' './app c 70' >out
	same "$(xargs <order)" "a b c c b a a b c c b a a b c"
	same "$(jq -s 'map(.mean)[:3] | join(" ")' -r out)" "100 50 70"
}

# status RULE A B
status() {
	local status=0

	rm -f order
	l2stat compare -r 5 -w 0 -e l3d_cache --fail-if "$@" >out 2>notes || status=$?
	echo $status
}

@test "rules_gate_a_build" {
	local rule

	a_dsu_and_a_program
	for rule in 'l3_miss > +5%' $' L3-MISS>=+ 18.5 %\r' 'l3_miss(%) > +1.9' 'l3_miss > 0' \
		'l3d_cache_refill > +0.1k' 'r2a > +5%'; do
		same "$rule: $(status "$rule" "$OLD" "$NEW")" "$rule: 1"
	done
	grep "more, FAILED" out
	for rule in 'l3_miss > +21%' 'l3_miss < -5%' 'l3_miss > +2.1'; do
		same "$rule: $(status "$rule" "$OLD" "$NEW")" "$rule: 0"
	done
	same "$(status 'l3_miss(MB/s) > +50%' "$OLD" "$NEW")" 125
	grep "in another unit" notes
	same "$(status 'l3_miss > -5%' "$OLD" "${OLD/a /b }")" 1
	fails_with "give it + or -" l2stat compare --fail-if 'l3_miss > 5%' a b
	fails_with "must end in a number" l2stat compare --fail-if 'l3_miss > +5,5%' a b
	fails_with "a shell needs the quotes" l2stat compare --fail-if l3_miss a b
	fails_with "the nearest name is 'l3_miss'" l2stat compare --fail-if 'l3_mis > +5%' a b
}

NOISY='./app b 100 2000 200 2100 1100'

@test "noise_gives_no_pass" {
	local rule='l3_miss > +5%'

	a_dsu_and_a_program
	same "$(status "$rule" --max-runs 12 "$OLD" "$NOISY") $(grep -c b order)" "125 12"
	grep -E "^inconclusive: the rule .* about [0-9]+ runs of each would decide" out
	same "$(status "$rule" --max-runs 5 --allow-inconclusive --json "$OLD" "$NOISY")" 0
	jq -se 'map(select(.result)) | length == 1 and .[0].result == "inconclusive" and
		.[0].runs_needed > 5' out
	same "$(status "$rule" --allow-inconclusive "$OLD" "$NEW")" 1
	# Neither five runs nor ten can decide this, and twenty can.
	same "$(status "$rule" "$OLD" './app b 1060 960 1010 1050 990') $(grep -c b order)" "0 20"
	same "$(status "$rule" "$OLD" './app b 2000 2000 10000 2000 2000') $(grep -c b order)" "1 5"
	grep "more, FAILED" out
}

@test "a_change_stays_above_minus_100_percent" {
	a_dsu_and_a_program
	l2stat compare -r 3 -w 0 -e l3d_cache_refill './app a 100 3000 200' './app b 50 900 60' >out
	grep -F -- "-100.0% to any" out
}

@test "markdown_states_rules_and_warnings" {
	a_dsu_and_a_program
	l2stat record -r 5 -e l3_miss -o new.l2s -- sh -c "$NEW"
	sed -i 's/"keeps_status":true,//' new.l2s
	l2stat compare -r 5 --name old --name 'new*' --fail-if 'l3_miss > +50%' --markdown -e l3_miss \
		"$OLD" new.l2s >out
	# shellcheck disable=SC2016
	grep -Fx -- '- **passed**: the rule `l3_miss > +50%` for new\*: the change is +20.0%' out
	grep -F -- '- **old**: ' out
	grep -A2 '^Warnings' out | grep "did not record how runs ended"
}

@test "preparation_is_not_counted" {
	local prepare="echo p >>order; echo '0x2a 5000' >>work"

	a_dsu_and_a_program
	l2stat compare -r 2 -w 0 --prepare "$prepare" --json -e l3d_cache_refill './app a 100' \
		'./app b 200' >out
	same "$(xargs <order) $(field .mean <out)" "p a p b p b p a 200"
	rm order
	l2stat record -r 2 -w 1 --prepare "$prepare" -e l3d_cache_refill -o b.l2s -- ./app b 200
	same "$(xargs <order)" "p b p b p b"
	same "$(l2stat compare --json b.l2s b.l2s | field .samples,.mean)" "2 200"
	fails_with "--prepare: false failed" l2stat compare --prepare false true true
	fails_with "once for each command" l2stat compare --prepare a --prepare b true true true
}

@test "a_run_that_failed_is_no_sample" {
	local record=(l2stat record -e l3d_cache_refill --append -o b.l2s)
	local gate=(l2stat compare --fail-if 'l3d_cache_refill > +5%' a.l2s b.l2s)

	a_dsu_and_a_program
	l2stat record -r 3 -e l3d_cache_refill -o a.l2s -- ./app a 1000
	"${record[@]}" -- sh -c './app b 50; kill -SEGV $$' || same $? 139
	fails_with "its first run failed with status 139" "${gate[@]}"
	l2stat report b.l2s 2>&1 | grep "the command failed with status 139"
	"${record[@]}" -n 1 -i 1ms -- sh -c 'until [ "$(wc -l <b.l2s)" = 4 ]; do :; done'
	"${record[@]}" -- sh -c 'trap "exit 0" TERM; kill $PPID; while :; do :; done'
	"${record[@]}" -i 1ms -o b.l2s -- true
	sed -i '7s/"keeps_status":true/&,"continued":true/' b.l2s
	"${record[@]}" -r 2 -- ./app b 2000
	fails_with "4 of the 6 runs in b.l2s are left out" "${gate[@]}"
	fails_with "the change is +100.0%" "${gate[@]}"
}

# unlike SED-SCRIPT CAUSE: B is A with that change.
unlike() {
	sed "$1" a.l2s >b.l2s
	fails_with "differ in $2" l2stat compare --fail-if 'l3_miss > +5%' a.l2s b.l2s
	l2stat compare a.l2s b.l2s 2>&1 | grep "differ in $2"
}

@test "only_like_is_compared_with_like" {
	a_dsu_and_a_program
	l2stat record -r 3 -e l3_miss -o a.l2s -- ./app a 1000
	sed -i 's/"cores":null/"cores":"Cortex-A76"/' a.l2s
	unlike 's/"seconds"/"mode":"user",&/' "privilege: A counts the kernel's work too, but B counts user"
	unlike 's/"scope":"cluster"/"scope":"pid"/' "scope: A counts whole clusters, but B counts one"
	unlike 's/"cpus":"0-1"/"cpus":"0-3"/' CPUs
	unlike 's/"online":2/"online":1/' CPUs
	unlike '3,$s/A76/A55/' "CPU model: A ran on 'Cortex-A76', but B ran on 'Cortex-A55'"
	sed 's/"host":"[^"]*"/"host":"b"/; s/"kernel":"[^"]*"/"kernel":"9"/' a.l2s >b.l2s
	l2stat compare --fail-if 'l3_miss > +5%' a.l2s b.l2s
}

# The shell that starts a program stops itself first, and counting begins only then.
@test "commands_keep_their_meaning" {
	local command

	machine arm_dsu 6 0
	printf '#!/bin/sh\necho "$N:$#:$*:$(cat)" >>log\n' >'my app'
	chmod +x 'my app'
	echo input >in
	# shellcheck disable=SC2016
	for command in "N=1 './my app' 'a;b' \"(c)\" <in 2>&1" 'N=2; export N; ./my\ app $(echo x y)'; do
		l2stat compare -r 2 -w 0 -e 0x10 "$command" true >/dev/null
	done
	same "$(uniq log | paste -sd' ')" "1:2:a;b (c):input 2:2:x y:"
}

@test "recordings_are_compared_by_run_or_by_stretch" {
	local record=(l2stat record -e "l3d_cache_refill,l3_miss" --append) v1=$SRC/tests/version-1.l2s

	a_dsu_and_a_program
	for _ in {1..5}; do
		"${record[@]}" -i 99 -o old -- sh -c "$OLD"
		"${record[@]}" -i 99 -o new -- sh -c "$NEW"
	done
	same "$(l2stat compare --json -e l3d_cache_refill old new | field .difference_low)" 172.48
	same "$(l2stat compare --json -e l3d_cache_refill -r 5 old "$NEW" | field .difference_low)" 172.48

	rm -r sys
	l2stat compare --json -c 0 -e l3d_cache "$v1" "$v1" 2>notes >out
	same "$(field '.samples, .mean, .min, .max, .finding' <out)" "3 8000 4000 12000 no difference"
	grep "has one run" notes
	sed '1s/"command":[^]]*],//' "$v1" >watched
	same "$(l2stat compare --json -c 0 "$v1" watched | field '.mean, .unit')" "2000 /s"
	head -n 2 new >once
	fails_with "has only one run" l2stat compare --fail-if 'l3_miss > +5%' old once
	awk 'NR == 3 { gsub(/\[0,3000,/, "[0,90000,") } 1' "$v1" >phases
	l2stat compare -c 0 -e l3d_cache "$v1" phases | grep " B .* inconclusive"
	fails_with "typo.l2s: No such file" l2stat compare old typo.l2s
}

@test "other_work_gets_a_warning_and_task_leaves_it_out" {
	local busy="echo 'cpu1 '\$((\$(wc -l <order) * 1000))' 0 0 0' >proc/stat"

	a_dsu_and_a_program
	other_pmu armv8_pmuv3_0 1 0-1
	common_events armv8_pmuv3_0
	mkdir proc
	l2stat compare -r 2 -e l3_miss "$OLD" "$NEW" 2>notes
	same "$(grep -c "other work" notes)" 0
	l2stat compare -r 2 -e l3_miss "$OLD" "$NEW; $busy" 2>&1 | grep "other work kept .* --task"
	rm order
	(ulimit -n 20; l2stat compare -r 10 -w 0 --task --json -e l3_miss "$OLD" "$NEW; $busy") >out 2>notes
	same "$(field .mean,.finding <out) $(grep -c "other work" notes)" "12 more 0"
}

@test "a_failure_loses_nothing" {
	local status=0

	a_dsu_and_a_program
	echo precious >kept
	fails_with "exit 3 failed with status 3" l2stat compare -o kept true 'exit 3'
	fails_with "each as one quoted argument" l2stat compare -o kept true
	fails_with "2 runs or more" l2stat compare -r 1 true true
	same "$(cat kept*)" precious
	l2stat compare -w 0 "$OLD" "$NEW; [ \$(wc -l <order) -lt 6 ] || { kill \$PPID; sleep 99; }" \
		>out 2>notes || status=$?
	grep "interrupted after 2 of 10 runs" notes
	same "$status $(grep -c '^B: .* (2 runs)' out)" "125 1"
}

@test "names_stay_text" {
	# shellcheck disable=SC2016 # the names are not for this shell
	local run=(l2stat compare -r 2 --events odd.json -e odd ': `:` "|" # <b>' $'=1 2>&- || : \e[2J')

	a_dsu_and_a_program
	echo '[{"EventName": "odd", "EventCode": 1, "ScaleUnit": "1 a|<i>*"}]' >odd.json
	"${run[@]}" --markdown >out
	# shellcheck disable=SC2016
	grep -Fx -- '- **A**: `` : `:` "|" # <b> `` (2 runs)' out
	grep -F '| odd(a\|\<i\>\*) | A | 1.000 | 0 |' out
	"${run[@]}" --csv | grep -F "B,\"'=1 2>&- || : ?[2J\",odd,"
	same "$("${run[@]}" | grep -c $'\e')" 0
}

@test "only_a_terminal_sees_progress" {
	a_dsu_and_a_program
	script -qec "${L2STAT[*]@Q} compare -r 2 true :" /dev/null | grep -a "run 6 of 6: A"
	same "$(l2stat compare -r 2 'echo noise' : 2>&1 | grep -c 'run 6\|^noise')" 0
}
