#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# l2stat record and report.

load l2stat

# These are in format version 1. Never change them: every later l2stat must read them.
V1=$SRC/tests/version-1.l2s
V1_USERS=$SRC/tests/version-1-users.l2s

# cells FILE OPTION...: "ID,VALUE,ESTIMATED" for each cell.
cells() {
	l2stat report --csv "$@" | tail -n +2 | cut -d, -f4,6,8 | xargs
}

# Cluster 1 lacks the events, and the groups run for half of the time.
@test "a_report_is_the_same_as_live" {
	local rows run=(-e "l3_miss,bus_access,0x500" -i 1ms -n 2)

	machine arm_dsu 6 0 1
	common_events l2cache_0
	export FAKE_HALF=1
	l2stat record "${run[@]}" -o run.l2s
	l2stat --csv "${run[@]}" 2>live.notes | cut -d, -f3- >live.csv
	l2stat --json "${run[@]}" | jq -c 'del(.time, .seconds)' >live.json
	rm -r sys
	l2stat report --csv run.l2s 2>notes | cut -d, -f3- | diff - live.csv
	l2stat report --json run.l2s | jq -c 'del(.time, .seconds)' | diff - live.json
	tail -n +2 live.notes | diff - notes
	same "$(head -n 1 run.l2s | jq -c '[.version, .machine.clusters[1].cpus, .columns[0].formula]')" \
		'[1,"2-3","l3d_cache_refill / l3d_cache"]'

	machine qcom_falkor_l2 8 0
	other_pmu l2core 10 0-1
	for rows in --per-core --task; do
		l2stat record -i 99 -e ldrex $rows -- echo noise | l2stat report --csv - | cut -d, -f3,5- |
			diff - <(l2stat --csv -e ldrex $rows -- true | cut -d, -f3,5-)
	done
}

@test "version_1_is_still_read" {
	same "$(cells "$V1" -c 0 -e l3d_cache,l3_miss)" \
		"0,1000,0 0,10,0 ,1000,0 ,10,0 0,6000,1 0,30,1 ,6000,1 ,30,1 0,1000,0 0,10,0 ,1000,0 ,10,0"
	same "$(l2stat report --csv "$V1" -c 1 -e bandwidth | sed -n 2p)" \
		"2027-01-15T08:00:01.000Z,1.000000,cluster,1,bandwidth,32,MB/s,0"
	l2stat report --json "$V1_USERS" | jq -se '.[1] | .scope == "pid" and .id == 7 and
		.cluster == 0 and .values.l3d_cache == 600'
}

# The miss rate of the whole is 2000 in 8000, which is not the mean of 10, 30 and 10.
@test "the_table_adds_up_the_whole" {
	l2stat report "$V1" -e l3d_cache,l3_miss 2>&1 | tr -s ' ' >out
	grep -x "2027-01-15T08:00:04.000Z counts in 4.000 s (whole machine)" out
	grep -x "0 0-1 ~8000 ~25.00" out
	grep "not counted where the CPUs are offline" <(l2stat report --csv "$V1" 2>&1)
	same "$(cells "$V1" -c 0 -e l3d_cache -i 3)" "0,7000,1 ,7000,1 0,1000,0 ,1000,0"
	same "$(cells "$V1" -c 0 -e l3d_cache -i 9 --rate)" "0,2000,1 ,2000,1"
	same "$(cells "$V1_USERS" -i 9)" "0,2000,0 7,1300,0 8,300,0 ,400,0"
	same "$(cells "$V1_USERS" -i 9 --top 1)" "0,2000,0 7,1300,0 ,400,0"
}

# In version 1.0, a total was read a moment after its parts, so "other" could be below zero.
@test "only_a_real_excess_raises_the_alarm" {
	sed '3s/\[0,700,/[0,1050,/' "$V1_USERS" >gap.l2s
	same "$(cells gap.l2s 2>notes | grep -o ',-50,0')$(<notes)" ,-50,0
	sed '3s/\[0,700,/[0,1200,/' "$V1_USERS" | cells - 2>&1 | grep "exceed the total"
	sed '3s/"rows"/"aligned":true,&/' gap.l2s | cells - 2>&1 | grep "exceed the total"
}

# metric FORMULA UNIT: the version 1 recording of top, with that metric and a negative "other".
with_metric() {
	jq -c --arg formula "$1" --arg unit "$2" 'if .columns then .columns += [{ name: "m",
		unit: $unit, scale: 1, shown: true, formula: $formula, inputs: { l3d_cache: 0 } }]
		else . end' "$V1_USERS" | sed '3d; 2s/\[0,600,/[0,900,/'
}

@test "metrics_are_right_or_marked" {
	same "$(with_metric 'l3d_cache / l3d_cache' '' | cells - -e m)" "0,1,0 7,1,0 8,1,0 ,,0"
	same "$(with_metric 'l3d_cache * -0' '' | cells - -e m)" "0,0,0 7,0,0 8,0,0 ,,0"
	same "$(with_metric '-1 / l3d_cache' '' | l2stat report - | grep -c -- -0.00)" 0
	same "$(with_metric '(950 - l3d_cache) / 5' % | cells - -e m 2>notes)" "0,-10,1 8,130,1 7,10,0 ,,0"
	grep "m is marked where it leaves 0 to 100%" notes
}

@test "a_cut_file_gives_its_whole_frames" {
	local whole cut

	whole=$(head -n 3 "$V1" | cells -)
	for cut in 2 40 200; do
		head -c -$cut "$V1" >cut.l2s
		same "$(cells cut.l2s 2>notes)" "$whole"
		grep "cut.l2s:4: the line is cut short" notes
	done
	head -c 999 /dev/zero >>cut.l2s
	same "$(cells cut.l2s)" "$whole"
	same "$(head -c -1 "$V1" | cells -)" "$(cells "$V1")"
}

@test "runs_can_be_appended" {
	local record=(l2stat record --append -o log.l2s)

	machine arm_dsu 6 0
	export L2STAT_INTERVAL=99
	"${record[@]}" -e 0x10 -- true
	printf '{"time_ns":18' >>log.l2s
	"${record[@]}" -e 0x10 -- true
	"${record[@]}" -e 0x20,0x30 -- true
	same "$(cells log.l2s -i 99 2>notes)" "0,16,0 ,16,0 0,16,0 ,16,0 0,32,0 0,48,0 ,32,0 ,48,0"
	grep "log.l2s:3: the line is cut short" notes
	fails_with "log.l2s:6: this run has other columns" l2stat report --html log.l2s
	"${record[@]}" -e 0x10 -i 1ms -- timeout 30 \
		sh -c 'until sed -n 10p log.l2s | grep -q .; do :; done; : >log.l2s'
	[[ $(cells log.l2s) == "0,16,0 "* ]]
}

@test "recordings_as_people_save_them" {
	local file

	printf '\xef\xbb\xbf' | cat - "$V1" >bom
	sed 's/$/\r\n/' "$V1" >crlf
	iconv -t UTF-16 crlf >utf16
	sed -E 's/"[a-z0-9_]*":|"(cluster|offline|l2stat-recording)"/\U&/g' "$V1" >upper
	sed -E 's/("time_ns":[0-9]+)000000000/\1e9/' "$V1" >exponents
	for file in bom crlf utf16 upper exponents; do
		same "$(l2stat report --json $file 2>&1)" "$(l2stat report --json "$V1" 2>&1)"
	done
}

# broken SED-SCRIPT CAUSE
broken() {
	sed "$1" "$V1" >bad.l2s
	fails_with "$2" l2stat report --csv -o kept bad.l2s
}

@test "bad_recordings_name_the_cause_and_lose_nothing" {
	echo precious >kept
	broken '1s/"version":1/"version":2/; 1s/"columns"/"x"/' "format version 2, and this l2stat reads up to 1"
	broken 1d "this is no recording"
	broken d "the file is empty"
	broken "2,\$d" "there is no whole frame"
	broken '3s/.$//' "bad.l2s:3: the line is damaged"
	broken '3s/\[0,/[99,/' "bad.l2s:3: a reading must be"
	broken '3s/"seconds":2.0/"seconds":0/' "bad.l2s:3: a frame needs"
	broken '3s/"scope":"cluster"/"scope":"socket"/' "bad.l2s:3: a row's scope"
	broken '1s/"l3d_cache":0/"l3d_cache":3/' "bad.l2s:1: nothing was recorded for l3d_cache"
	fails_with "longer than the limit" l2stat report -o kept /dev/zero
	fails_with "has no 'ldrex'; it has l3d_cache, " l2stat report -e ldrex -o kept "$V1"
	fails_with "No space left" l2stat report -o /dev/full "$V1"
	same "$(cat kept*)" precious
	cp "$V1" mine.l2s
	fails_with "would overwrite the recording" l2stat report -o ./mine.l2s mine.l2s
}

page_data() {
	l2stat report --html "$@" | sed -n '/id="data">$/,/^<\/script>$/p' | sed '1d; $d'
}

@test "names_stay_text" {
	local name='</script><img src=x>"=,'

	l2stat report --html "$V1_USERS" >page
	same "$(grep -c '<img' page)" 0
	same "$(page_data "$V1_USERS" | jq -r '.whole.rows[2][0]')" "$name (pid 8)"
	l2stat report --trace "$V1_USERS" | jq -e --arg name "$name (pid 8)" \
		'.traceEvents | any(.name == $name)'
	l2stat report --csv "$V1_USERS" | grep -F ",\"'=HYPERLINK(1)\""
}

@test "a_long_recording_makes_a_short_page" {
	{ head -n 1 "$V1"; awk 'NR == 2 { for (i = 0; i < 1100; i++) print }' "$V1"; } >long.l2s
	page_data long.l2s | jq -e '(.slots | length) == 275 and ([.slots[].seconds] | add) == 1100 and
		all(.slots[]; .rows[0][3][0] == 1000) and .whole.rows[0][3][0] == 1100000'
}

# track FILE NAME VALUE: "MICROSECONDS=VALUE" for each point.
track() {
	l2stat report --trace "$1" | jq -r --arg name "$2" --arg value "$3" \
		'[.traceEvents[] | select(.ph == "C" and (.name | startswith($name))) |
		  "\(.ts)=\(.args[$value])"] | join(" ")'
}

@test "a_trace_has_rates_on_the_monotonic_clock" {
	local before after

	same "$(track "$V1" "cluster 0" "l3d_cache(/s)")" \
		"100000000=1000 101000000=3000 103000000=1000 104000000=0"
	same "$(track "$V1_USERS" "</" "l3d_cache(/s)")" "100000000=300 101000000=0"
	l2stat report --trace "$V1" | jq -e '.traceEvents | any(.args["l3_miss(%)"] == "estimated")'

	machine arm_dsu 6 0
	before=$(perl -MTime::HiRes=clock_gettime -e 'print clock_gettime(1)')
	l2stat record -i 99 -e 0x10 -o run.l2s -- true
	after=$(perl -MTime::HiRes=clock_gettime -e 'print clock_gettime(1)')
	l2stat report --trace run.l2s | jq -e "[.traceEvents[].ts // empty | . / 1e6] |
		length == 2 and all(. > $before and . < $after)"
}

# Each minute from 03:00 UTC on, a process or a cgroup of its own has all the counts.
night() {
	head -n 1 "$SRC/tests/version-1-users.l2s" | sed "s/\"users\":\"pid\"/\"users\":\"$1\"/"
	jq -nc --arg scope "$1" 'range(20) | (1799982060 + 60 * .) as $finish | {
		time_ns: ($finish * 1e9), clock_ns: ((. + 1) * 6e10), seconds: 60, rows: [{
			$scope, id: (100 + .), cluster: 0, readings: [[0, 1000 + ., 0, 0]],
			text: (if $scope == "pid" then "job\(.)" else "/pod\(. % 2)/c\(.)" end) }] }'
}

chosen() {
	l2stat report --json "$@" | jq -r '.command // .id' | xargs
}

@test "report_takes_a_range_of_time" {
	export TZ=UTC
	night pid >night.l2s
	same "$(chosen --at 03:10 night.l2s)" job10
	same "$(TZ=UTC-2 chosen --at 05:10 night.l2s)" job10
	same "$(chosen --from '2027-01-15 03:17:30' night.l2s)" "job17 job18 job19"
	same "$(chosen --from +60 --to 03:03 night.l2s)" "job1 job2"
	fails_with "goes from 2027-01-15 03:00:00 UTC to" l2stat report --at 04:00 night.l2s
	fails_with "'noon' is no time" l2stat report --at noon night.l2s
}

@test "report_takes_a_process_or_a_cgroup" {
	night pid >night.l2s
	night cgroup >pods.l2s
	same "$(chosen --pid 103 --process job12 night.l2s)" "job3 job12"
	same "$(chosen --cgroup /pod1 --to +240 pods.l2s)" "/pod1/c1 /pod1/c3"
	fails_with "no such process" l2stat report --process job night.l2s
	fails_with "record with 'l2stat record --by cgroup'" l2stat report --cgroup /pod1 night.l2s
}

@test "kubernetes_rows_can_be_told_apart_at_80_columns" {
	local pod=/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod
	local uid=_1111_2222_3333_444444444444.slice id

	id=$(printf '%052d' 0)
	night cgroup | head -n 3 |
		sed -E "s|/pod(.)/c.\"|${pod}0000000\1$uid/cri-containerd-\1\1\1abcdef123$id.scope\",\"command\":\"redis\"|" >k8s.l2s
	script -qec "stty cols 80; ${L2STAT[*]} report k8s.l2s" /dev/null | tr -d '\r' >out
	(($(wc -L <out) <= 80))
	grep 'redis .*000abcdef123' out
	grep 'redis .*111abcdef123' out
}
