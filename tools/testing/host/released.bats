#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Holds the make targets and l2stat to what was released.
#
# A probe uses the product as a user would, and prints facts as "SUBJECT: VALUE".
# Every fact in the probe's file in released/ must still be printed, so additions
# pass. A fact that ends in " ..." is a row to which columns may be appended.
#
# With RECORD=FOLDER in the environment, each test writes this tree's facts there instead.

load l2stat

RELEASED=$TOP/tools/testing/released

# A flag that lost its meaning may leave l2stat running for ever.
L2STAT=(timeout --foreground -k 5 30 "${L2STAT[@]}")

# A run that fails has shown nothing, whatever it printed.
output() {
	l2stat "$@" >stdout && cat stdout
}

# facts SUBJECT: a fact for each line of the input.
facts() {
	local line

	while IFS= read -r line; do
		echo "$1: $line"
	done
}

# fact SUBJECT: one fact for all of the input.
fact() {
	local value

	value=$(paste -sd ' ')
	echo "$1: ${value:-nothing}"
}

# whole_machine FAMILY: clusters 1 and 3, whose types are 2 and 4, and all that l2stat can use.
whole_machine() {
	local pmu

	machine "$1" 8 1 3
	other_pmu armv8_pmuv3_0 50 2-3,6-7
	for pmu in l2cache_{1,3} armv8_pmuv3_0; do
		common_events "$pmu"
	done
	[[ $1 != qcom_@(falkor|kryo)_l2 ]] || other_pmu l2core 10 2-3,6-7
	process 4000 4001
	cp "$RELEASED/list-v1.json" v1.json
}

# dry_run FOLDER [TARGET]: with this shell, not even the lines marked "+" do anything.
dry_run() {
	make -ns -C "$TOP/$1" SHELL=/bin/true O="$PWD/objects" "${@:2}"
}

probe_make_targets() {
	local folder target default commands

	for folder in . tools/l2stat; do
		default=$(dry_run $folder)
		for target in $(dry_run $folder -p | sed -nE 's/^([a-z][a-z0-9-]*):( .*)?$/\1/p' |
				sort -u); do
			commands=$(dry_run $folder "$target") || continue
			# A name that is left only in .PHONY has no commands.
			[[ $commands ]] || continue
			echo "$folder/Makefile, $target: has commands"
			[[ $commands != "$default" ]] || echo "$folder/Makefile, no target: $target"
		done
	done
	find "$SANITIZED/a root" -type f -printf '/%P\n' | sort |
		facts "l2stat's install, PREFIX=/usr"
	make -s -C "$TOP" install-config DESTDIR="$PWD/root"
	find root -type f -printf '/%P\n' | facts install-config
}

# values ARGUMENT...: the scope, id, name and value of each line of CSV.
values() {
	output --csv "$@" | tail -n +2 | cut -d, -f3-6
}

# The command ends only once l2stat has written a sample.
samples_meanwhile() {
	rm -f samples
	l2stat --json -o samples "$@" -- sh -c 'until [ -s samples ]; do sleep 0.01; done' &&
		jq -s '.[0].seconds >= 0.05' samples
}

stat_flags() {
	local flag ldrex=(-e ldrex -- true)

	values "${ldrex[@]}" | fact "no command"
	values stat "${ldrex[@]}" | fact stat
	for flag in -e --event; do
		values -c 1 $flag ldrex,0x10 $flag strex -- true | fact "stat $flag"
	done
	values --event=ldrex -c1 -- true | fact "stat, values joined to their flags"
	for flag in -i --interval; do
		samples_meanwhile $flag 0.05 | fact "stat $flag, samples after that many seconds"
	done
	for flag in -n --count; do
		values -c 1 -e ldrex -i 1ms $flag 2 | fact "stat $flag"
	done
	for flag in -c --cluster; do
		values $flag 2-3 "${ldrex[@]}" | fact "stat $flag"
	done
	for flag in -t --top; do
		values $flag 1 "${ldrex[@]}" | fact "stat $flag"
	done
	for flag in -p --pid; do
		FAKE_TARGET=1 values $flag 4000 "${ldrex[@]}" | fact "stat $flag"
	done
	for flag in -o --output; do
		output --csv $flag "file$flag" "${ldrex[@]}" | wc -c |
			fact "stat $flag, bytes printed"
		cut -d, -f3-6 "file$flag" | fact "stat $flag"
		values $flag - "${ldrex[@]}" | fact "stat $flag -"
	done
	FAKE_TARGET=1 values --per-core "${ldrex[@]}" | fact "stat --per-core"
	values --events v1.json -e v1_config -- true | fact "stat --events"
	measure --events v1.json --bytes-per-beat 16 -e v1_rate | fact "stat --bytes-per-beat"
}

# The names and codes in the output of "l2stat list".
listed() {
	awk '/^  [^ ]/ { print $1 ": " ($2 == "=" ? "a metric" : "code " $2) }'
}

list_flags() {
	output list ldrex | listed | facts "list WORD"
	output list ldrex | grep -c total-reads | fact "list WORD, other events"
	output list --identifier arm_dsu | listed | grep '^cycles' | fact "list --identifier"
	output list --events v1.json v1_config | listed | fact "list --events"
	output list --events v1.json v1_rate | grep -oE 'v1_rate|unavailable' |
		fact "list without --bytes-per-beat"
	output list --events v1.json --bytes-per-beat 16 v1_rate | grep -oE 'v1_rate|unavailable' |
		fact "list --bytes-per-beat"
}

encode_flags() {
	local flag

	for flag in -e --event; do
		output encode $flag ldrex | fact "encode $flag"
	done
	for flag in -c --cluster; do
		output encode $flag 3 ldrex | fact "encode $flag"
	done
	output encode --per-core ldrex | fact "encode --per-core"
	output encode -c 1 --events v1.json v1_config | fact "encode --events"
	output encode -c 1 --events v1.json --bytes-per-beat 16 v1_rate |
		fact "encode --bytes-per-beat"
}

# scan_of_0x420 ARGUMENT...: the command moves that code.
scan_of_0x420() {
	output scan --codes 0x420 --time 999 "$@" -- touch busy
}

scan_flags() {
	local flag names=(jq -r '.[].EventName')

	scan_of_0x420 | "${names[@]}" | fact "scan --codes"
	for flag in -c --cluster; do
		# With cluster 1, each code would be first in a batch, and both would move.
		echo 1 >"$PMUS/l2cache_1/caps/counters"
		scan_of_0x420 $flag 3 --codes 0x421 | "${names[@]}" | fact "scan $flag"
		echo 8 >"$PMUS/l2cache_1/caps/counters"
	done
	for flag in -o --output; do
		scan_of_0x420 $flag "draft$flag" | wc -c | fact "scan $flag, bytes printed"
		"${names[@]}" "draft$flag" | fact "scan $flag"
	done
	output scan --events v1.json --codes 0x5b4 --time 999 -- touch busy | "${names[@]}" |
		fact "scan --events"
	output scan --codes 0x420 --time 0.01 -- sleep 999 |
		fact "scan --time, shorter than the command"
	# By default, the command would be killed before it could fail.
	status scan --codes 0x420 --time 999 -- sh -c 'sleep 1.1; false' |
		fact "scan --time, longer than the command"
}

# selftest needs real hardware, so the fake kernel ends it at its first event.
selftest_start() {
	FAKE_TRAP=1 l2stat selftest "$@" 2>&1 | grep -oE '^l2cache_[0-9]+|trapped' | sort
}

selftest_flags() {
	local flag

	selftest_start | fact selftest
	for flag in -c --cluster; do
		selftest_start $flag 3 | fact "selftest $flag"
	done
	for flag in -e --event; do
		selftest_start $flag strex | fact "selftest $flag"
		selftest_start $flag no_such_event | fact "selftest $flag, unknown event"
	done
	selftest_start --events v1.json -e v1_config | fact "selftest --events"
}

# The probes of the output formats cover --csv, --json and --prometheus.
probe_l2stat_flags() {
	local command flag

	whole_machine qcom_falkor_l2
	stat_flags
	list_flags
	encode_flags
	scan_flags
	selftest_flags
	for flag in -c --cluster; do
		output topology $flag 3 | cut -d ' ' -f1 | fact "topology $flag"
	done
	for command in "" stat list topology encode doctor scan selftest; do
		for flag in -h --help; do
			output $command $flag | grep -oi -m 1 '^usage' |
				fact "${command:-l2stat} $flag"
		done
	done
}

status() {
	l2stat "$@" >/dev/null
	echo "status $?"
}

probe_l2stat_statuses() {
	local device=sys/bus/platform/devices/QCOM8130:00

	mkdir -p $device sys/module/l2cache_pmu
	echo acpi:QCOM8130: >$device/modalias
	status doctor | fact "doctor, no PMU"
	status -- true | fact "stat, no PMU"
	whole_machine qcom_falkor_l2
	ln -s ../drivers/qcom_falkor_l2 $device/driver
	echo live >sys/module/l2cache_pmu/initstate
	status doctor | fact "doctor, all is well"
	status -- sh -c 'exit 42' | fact "stat, the command fails"
	status -- ./v1.json | fact "stat, the command cannot be run"
	status -- ./missing | fact "stat, the command is not found"
	status --no-such-flag | fact "a wrong flag"
	status list no_such_event | fact "list finds nothing"
}

# each_view FILTER [FLAG]: every kind of row, with an event, a metric and an unknown value.
each_view() {
	local run=(output --events v1.json -e "ldrex,v1_share,v1_unknown" "${@:2}")

	whole_machine qcom_falkor_l2
	"${run[@]}" -- true | $1 | sed 's/^/clusters, /'
	"${run[@]}" --per-core -c 3 -- true | $1 | sed 's/^/--per-core, /'
	"${run[@]}" --pid 4000 -- true | $1 | sed 's/^/--pid, /'
	FAKE_HALF=1 "${run[@]}" -c 1 -- true | $1 | sed 's/^/estimated, /'
}

mask_time() {
	sed -E 's/[0-9]{4}(-[0-9]{2}){2}T([0-9]{2}:){2}[0-9]{2}\.[0-9]{3}Z/TIME/'
}

csv_facts() {
	mask_time | sed -E 's/^TIME,[0-9]+\.[0-9]+,/TIME,SECONDS,/' | awk -F, '
		NR == 1 { for (i = 1; i <= NF; i++) print "column " i ": " $i; next }
		{ gsub(/,/, " , "); print "line " NR ": " $0 " ..." }'
}

probe_l2stat_csv() {
	each_view csv_facts --csv
}

# Each line is parsed alone. jq cannot tell 1 from 1.0, but many readers can.
json_facts() {
	tee lines | mask_time | jq -rR 'fromjson | . as $row | paths as $path | getpath($path) |
		"\($row.scope) \($row.id), \($path | join(".")): \(type)" +
		if $path == ["seconds"] then "" else (scalars | " \(.)") // "" end'
	grep -oE '"(id|ldrex)": *[0-9][^,}]*' lines | tr -d ' ' | facts "an integer"
}

probe_l2stat_json() {
	each_view json_facts --json
}

prometheus_facts() {
	sed -nE 's/^# TYPE ([^ ]+) /type of \1: /p; t
		s/^(l2stat_timestamp_seconds)(\{file="[^"]*"\})? [0-9]{10}\.[0-9]+$/\1 SECONDS/
		s/^([^#].*) /\1: /p'
}

probe_l2stat_prometheus() {
	each_view prometheus_facts --prometheus
	output --prometheus -c 1 -e ldrex -i 1ms -n 3 -o file
	prometheus_facts <file | sed 's/^/the third sample in a file, /'
}

# The headings, then each row under the name of its first cell.
table_facts() {
	awk 'NR == 1 { for (i = 1; i <= NF; i++) print "column " i ": " $i; next }
		{ $1 = $1; print "row " $1 ": " $0 " ..." }'
}

titled_table_facts() {
	local title

	read -r title
	mask_time <<<"$title" | sed -E 's/ +[0-9]+\.[0-9]+ / SECONDS /; s/$/ .../' | facts title
	grep -v '^~' | table_facts
}

probe_l2stat_table() {
	each_view titled_table_facts
}

# No two columns of cluster 3 are equal, and sysfs says little about cluster 1.
probe_l2stat_topology() {
	local cpus=sys/devices/system/cpu

	machine qcom_falkor_l2 8 1 3
	mkdir -p $cpus/cpu6/{node5,topology,cache/index0} $cpus/cpu7
	echo 0 >$cpus/cpu7/online
	echo 4 >$cpus/cpu6/topology/physical_package_id
	echo 2 >$cpus/cpu6/cache/index0/level
	echo 512K >$cpus/cpu6/cache/index0/size
	echo 2 >"$PMUS/l2cache_3/cache_level"
	echo 32 >"$PMUS/l2cache_3/caps/counter_width"
	output topology | table_facts
}

probe_l2stat_encode() {
	whole_machine qcom_falkor_l2
	output encode ldrex strex | fact "two clusters"
	output encode -c 1 ldrex,dcache-ops | fact "events that conflict"
	output encode -c 1 0x10 event=0x21 50 | fact "raw codes"
	output encode -c 1 write_share | fact "a metric"
	output encode --per-core ldrex strex | fact "l2core"
	script -qec "${L2STAT[*]@Q} encode -c 1 ldrex" /dev/null | tr -d '\r' | fact "on a terminal"
	machine qcom_sm6115_l2 7 1 3
	thresholds l2cache_1
	output encode -c 1 mid_range_occur:low_threshold=16:mid_threshold=32 | fact settings
}

probe_l2stat_scan() {
	local code

	whole_machine qcom_falkor_l2
	for code in 0x10 0x12 0x407; do
		output scan --events v1.json --codes $code --time 999 -- touch busy |
			jq -r --arg code $code '.[] | to_entries[] | "\($code), \(.key): " +
				if .key | endswith("Description") then .value | type
				else .value end'
	done
}

# A rate depends on the clock, so it is multiplied by the length of the interval.
measured() {
	jq -r 'select(.id == 1) | . as $row | .values | to_entries[] |
		($row.units[.key] // "") as $unit |
		if $unit | endswith("/s") then .value *= $row.seconds else . end |
		[.key, .value, $unit] | @tsv' |
		awk -F '\t' '{
			value = $2 == "" ? "nothing" : sprintf("%.6g", $2)
			print $1 ": measures " value ($3 == "" ? "" : " " $3)
		}'
}

# measure ARGUMENT...: the values of cluster 1.
measure() {
	output --json "$@" -- true | measured
}

# If the names fail together, each runs alone, so that one does not hide the others.
measure_each() {
	local run=(output --json --bytes-per-beat 16 "$@") name all

	all=$(cut -d: -f1 | paste -sd,)
	{
		"${run[@]}" -e "$all" -- true || for name in ${all//,/ }; do
			"${run[@]}" -e "$name" -- true
		done
	} | measured
}

# The fake kernel's counts follow from the code and the PMU, so values show what was opened.
family() {
	whole_machine "$1"
	output list --identifier "$1" | listed | tee names
	measure_each <names
	measure --bytes-per-beat 16 | cut -d: -f1 | tee defaults | facts "a default"
	head -n 1 defaults | fact "the default that ranks the rows"
}

probe_l2stat_falkor() { family qcom_falkor_l2; }
probe_l2stat_kryo() { family qcom_kryo_l2; }
probe_l2stat_dsu() { family arm_dsu; }
probe_l2stat_sm6115() { family qcom_sm6115_l2; }

probe_l2stat_list_v1() {
	local name

	whole_machine qcom_falkor_l2
	output list --events v1.json | tee listing | listed | grep -E '^(v1|tlbi:)' | tee names
	measure_each --events v1.json <names
	measure --events v1.json | cut -d: -f1 | grep '^v1' | fact "the defaults"
	for name in v1-plain v1_config v1_share tlbi; do
		sed -n "/^  $name /{n; s/^ *//p}" listing | fact "$name, description"
	done
	status list --events v1.json v1_part_of_identifier | fact "Compat matches only a part"
	output list --events v1.json --identifier arm_dsu | listed | grep '^v1_by_family' |
		facts "on a DSU"
	mkdir -p etc/l2stat/events.d
	mv v1.json etc/l2stat/events.d
	measure -e v1_config | facts "from /etc/l2stat/events.d"
}

# A probe goes on after a failure, so that every loss is named.
probe() {
	"probe_${1//-/_}" || true
}

# still PROBE: each released fact holds. For one that does not, show what took its place.
still() {
	[[ -s $RELEASED/$1 ]] || same "no facts" "facts in $RELEASED/$1"
	probe "$1" >facts.now
	[[ ! ${RECORD-} ]] || { awk '!seen[$0]++' facts.now >"$RECORD/$1"; return; }
	awk -v file="released/$1" '
		function subject(fact) { return substr(fact, 1, index(fact, ": ")) }
		function holds(fact,  start, other) {
			if (fact in now)
				return 1
			start = fact
			if (sub(/ \.\.\.$/, " ", start))
				for (other in now)
					if (index(other, start) == 1)
						return 1
			return 0
		}
		FILENAME == "facts.now" { now[$0]; next }
		{ released[$0] }
		!holds($0) { gone[++n] = $0 }
		END {
			for (i = 1; i <= n && i <= 30; i++) {
				print "gone: " gone[i]
				for (fact in now)
					if (subject(fact) == subject(gone[i]) &&
					    !(fact in released))
						print " now: " fact
			}
			if (n)
				print n " of the facts in " file " no longer hold"
			exit (n > 0)
		}' facts.now "$RELEASED/$1"
}

@test "still make-targets" { still make-targets; }
@test "still l2stat-flags" { still l2stat-flags; }
@test "still l2stat-statuses" { still l2stat-statuses; }
@test "still l2stat-csv" { still l2stat-csv; }
@test "still l2stat-json" { still l2stat-json; }
@test "still l2stat-prometheus" { still l2stat-prometheus; }
@test "still l2stat-table" { still l2stat-table; }
@test "still l2stat-topology" { still l2stat-topology; }
@test "still l2stat-encode" { still l2stat-encode; }
@test "still l2stat-scan" { still l2stat-scan; }
@test "still l2stat-falkor" { still l2stat-falkor; }
@test "still l2stat-kryo" { still l2stat-kryo; }
@test "still l2stat-dsu" { still l2stat-dsu; }
@test "still l2stat-sm6115" { still l2stat-sm6115; }
@test "still l2stat-list-v1" { still l2stat-list-v1; }
