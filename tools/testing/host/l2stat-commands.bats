#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# l2stat's commands, with a fake kernel. SEED picks the property tests' random input.

load l2stat

setup_file() {
	need_l2stat
	step "$PROPERTY" "$(l2stat_key) $(digest tools/testing/host/l2stat-commands.bats)" \
		"building l2stat's property tests" property_build
}

PROPERTY=$BUILD/l2stat-property

property_build() {
	gcc -std=gnu11 -D_GNU_SOURCE -I"$SRC" "${SANITIZE[@]}" -o property "$SRC/tests/property.c" \
		"$SANITIZED"/objects/{util,message,terminal,parse,text,expr,listfile,family,pack}.o \
		"$SANITIZED"/objects/{catalog,entry,load,match}.o -ljansson -lpcre2-8 -lm
}

# The shared build was made by "make install", from nothing.
@test "builds_and_installs" {
	cp -r "$SANITIZED/a root" .
	same "$(find . -type f -printf '%f\n' | sort | xargs)" "l2stat l2stat l2stat.1"
	make -s -C "$SRC" uninstall PREFIX=/usr DESTDIR="$PWD/a root"
	same "$(find . -type f)" ""
}

property() {
	"$PROPERTY/property" "$1" "${SEED:-1}"
}

all_help() {
	local command

	for command in '' $(l2stat --help | sed -n 's/^       l2stat \([a-z]*\) .*/\1/p'); do
		l2stat ${command:+"$command"} --help
	done
}

list() {
	l2stat list --identifier qcom_falkor_l2 --events "$@"
}

@test "lists_as_people_save_them" {
	local clean file

	cp "$SRC/tests/private.json" clean
	clean=$(list clean)
	[[ $clean == *"snoop-hits "*0x5a3*"conflicts with barriers"* ]]
	printf '\xef\xbb\xbf' | cat - clean >bom
	sed 's/$/\r/' clean >crlf
	iconv -t UTF-16 crlf >utf16
	sed '/Description\|Expr/!s/.*/\U&/' clean >upper
	sed 's/"[A-Za-z]*":/\L&/' clean >lower
	sed 's/"0x5a3"/1443/; s/0x5b4/01460/' clean >decimal
	for file in bom crlf utf16 upper lower decimal; do
		same "$(list $file)" "$clean"
	done
	mkdir -p etc/l2stat/events.d
	cp clean etc/l2stat/events.d/mine.json
	same "$(l2stat list --identifier qcom_falkor_l2)" "$clean"
	[[ $(l2stat list --identifier qcom_kryo_l2 2>&1) == \
		*"etc/l2stat/events.d/mine.json:13: "*total-requests* ]]
}

# broken ENTRY CAUSE
broken() {
	printf '[\n{"EventName": "fine", "EventCode": 1},\n%s\n]' "$1" >bad.json
	fails_with "bad.json:3: $2" list bad.json
}

@test "broken_lists_name_file_line_and_cause" {
	broken '{"EventName" "x"}' "':' expected"
	broken '7' "an entry must be an object"
	broken '{"EventName": "x"}' "x needs either EventCode"
	broken '{"EventName": "x", "EventCode": "5a3"}' "the code of x: '5a3' is not"
	broken '{"EventName": "x", "EventCode": "0x5a9"}' "x cannot be 0x5a9"
	broken '{"EventName": "Fine", "EventCode": 2}' "fine is already defined at bad.json:2"
	broken '{"EventName": "x;y", "EventCode": 2}' "the name 'x;y' must be"
	broken '{"EventName": "x", "EventCode": 2, "Compat": "("}' "Compat '('"
	broken '{"MetricName": "m", "MetricExpr": "fine +"}' "MetricExpr of m: expected a number"
	broken '{"MetricName": "m", "MetricExpr": "fime"}' \
		"MetricExpr of m: no event 'fime'; the nearest name is 'fine'"
	fails_with "missing: No such file" list missing
}

@test "limits_refuse_quickly" {
	fails_with "limit of 1 MiB" list /dev/zero
	broken "$(printf '[%.0s' {1..9999})" "nested more than 8 deep"
	broken "$(printf '{},%.0s' {1..9999})" "more than 4096 entries"
	broken "{\"MetricName\": \"m\", \"MetricExpr\": \"$(printf '(%.0s' {1..999})\"}" \
		"MetricExpr of m: nested more than 32 deep"
}

@test "bad_arguments_name_the_cause" {
	fails_with "'l2stat doctor' says why" l2stat
	machine qcom_falkor_l2 8 0 1
	fails_with "the nearest name is 'ldrex'" l2stat -e ldrx
	fails_with "group 7 ends" l2stat -e 0x807
	fails_with "the nearest is 'topology'" l2stat topolgy
	fails_with "--interval: '0' is not a time" l2stat -i 0
	fails_with "no cluster 5" l2stat -c 0,5
	fails_with "runs backwards" l2stat -c 1-0
	fails_with "choose one of" l2stat --csv --json
	fails_with "there is no l2core PMU" l2stat --per-core
	fails_with "--top does not go with 'list'" l2stat list --top 1
	fails_with "there are qcom_falkor_l2, qcom_kryo_l2, " l2stat list --identifier x
	fails_with "No space left" l2stat -o /dev/full -- true
}

@test "an_option_given_twice_adds_up_or_is_refused" {
	machine qcom_falkor_l2 8 0
	other_pmu l2core 10 0-1
	process 40 40
	process 50 50 51
	fails_with "--interval is given twice, as '1' and as '2'" l2stat -i 1 --interval 2
	fails_with "--output is given twice" l2stat -o a -o b
	fails_with "--by is given twice" l2stat top --by thread --by cgroup
	export FAKE_TARGET=1
	same "$(values -e ldrex -p '40 50')" "40,40,0 50,101,0 ,141,0"
	same "$(values -e ldrex -p 40 50 -p $'40,50\n')" "40,40,0 50,101,0 ,141,0"
	fails_with "is the program running?" l2stat -p ''
	same "$(L2STAT_INTERVAL=1ms l2stat --csv -e ldrex -n 2 | grep -c ',0\.[0-9]*,total')" 2
}

@test "each_command_has_its_own_help" {
	l2stat profile --help | grep -e --call-graph
	same "$(l2stat help profile | grep -c -e --fail-if)" 0
	l2stat help | grep "l2stat compare"
	fails_with "--by needs a command; it goes with l2stat top, l2stat record" l2stat --by thread
	same "$(all_help | awk 'length > 80')" ""
}

@test "totals_ranks_and_estimates" {
	machine qcom_falkor_l2 8 0 2 10
	same "$(values -e 0x10)" "0,16,0 2,48,0 10,176,0 ,240,0"
	same "$(values -e 0x10 --top 1)" "10,176,0 ,240,0"
	same "$(FAKE_HALF=1 values -e 0x10 -c 2)" "2,96,1 ,96,1"
	same "$(values -e write_share -c 0,2)" "0,50.0242836,0 2,50.0242836,0 ,50.0242836,0"
	FAKE_HALF=1 l2stat -e 0x10 -- true | grep -E '^total +~480$'
	l2stat -e 0x10 --prometheus -i 0.001 -n 3 -o out.prom
	grep -Fx 'l2stat_events_total{cluster="2",name="0x10",unit=""} 144' out.prom
	same "$(echo out*)" out.prom
}

@test "missing_events_stay_out_of_totals" {
	local events=sys/bus/event_source/devices/l2cache_1/events

	machine arm_dsu 6 0 1
	echo event=0x2a >"$events/l3d_cache_refill"
	echo event=0x2b >"$events/l3d_cache"
	same "$(values -e l3d_cache)" "0,,0 1,86,0 ,86,0"
	same "$(values -e l3_miss)" "0,,0 1,97.6744186,0 ,97.6744186,0"
	fails_with "needs --bytes-per-beat" l2stat -e read_bandwidth
}

@test "text_stays_text" {
	local run=(l2stat --events odd.json -e odd)

	machine qcom_falkor_l2 8 0
	cat >odd.json <<-'END'
	[{"EventName": "odd", "EventCode": 1, "ScaleUnit": "1=a,\"\\\n\u001b",
	  "BriefDescription": "\u001b[2J\u009b"}]
	END
	"${run[@]}" --csv -- true | grep -F ",odd,1,\"'=a,\"\"\\ ?\",0"
	"${run[@]}" --json -- true | grep -F '"units":{"odd":"=a,\"\\ ?"}'
	"${run[@]}" --prometheus -- true | grep -F 'unit="=a,\"\\ ?"} 1'
	list odd.json | grep -Fx '      ?[2J??'
}

@test "ends_cleanly" {
	local status=0

	machine qcom_falkor_l2 8 0
	l2stat -- sh -c 'exit 42' || status=$?
	l2stat -- ./missing || status+=" $?"
	same "$status" "42 127"
	l2stat -i 0.001 | head -n 1
	timeout --preserve-status -s TERM 1 "${L2STAT[@]}" -i 99 >out
	grep total out
	machine qcom_falkor_l2 8 {1..39}
	same "$(ulimit -Sn 50; l2stat -o out -- sh -c 'ulimit -Sn')" 50
}

@test "encode_packs_groups" {
	machine qcom_falkor_l2 2 3
	same "$(l2stat encode LDREX dcache_ops,cycles 0x11 | sed 's/l2cache_3.//g')" \
		"{event=0x420,name=ldrex/,event=0xfe,name=cycles/,event=0x11,name=0x11/},\
{event=0x400,name=dcache-ops/}"
}

@test "doctor_finds_rival_and_gap" {
	local device=sys/bus/platform/devices/QCOM8130:00

	mkdir -p $device
	echo acpi:QCOM8130: >$device/modalias
	fails_with "is not loaded" l2stat doctor
	ln -s ../drivers/qcom-l2cache-pmu $device/driver
	fails_with "initcall_blacklist=register_l2_cache_pmu_driver" l2stat doctor
	ln -sfn ../drivers/qcom_falkor_l2 $device/driver
	machine qcom_falkor_l2 8 0 2 12 21
	same "$(l2stat doctor | grep -o 'no l2cache_[0-9]*')" "no l2cache_1"
}

# The fake's counts do not depend on this command, so nothing may be found.
@test "scan_finds_nothing_in_noise" {
	machine qcom_falkor_l2 8 0
	same "$(l2stat scan --codes 0-0x1f --time 0.02 -- sleep 9 2>progress)" "[]"
	grep "16 of 16 codes tried" progress
	fails_with "failed with status 1" l2stat scan -- false
}

@test "doctor_opens_no_event" {
	machine arm_dsu 6 0
	FAKE_TRAP=1 l2stat doctor | grep "ok: this user may count"
	FAKE_TRAP=1 FAKE_DENY=1 fails_with "needs CAP_PERFMON" l2stat doctor
}

@test "doctor_warns_of_traps" {
	local tree=sys/firmware/devicetree/base

	machine arm_dsu 6 0
	device dsu0 of:NdsuTCarm,dsu-pmu arm_dsu
	same "$(l2stat doctor | grep -c 'may hang')" 0
	mkdir -p proc $tree
	echo 'quiet kvm-arm.mode=protected' >proc/cmdline
	l2stat doctor | grep -A1 'warning: kvm-arm.mode .* may hang' | grep 'has ever loaded here'
	: >proc/cmdline
	printf 'nvidia,p3737\0nvidia,tegra234\0' >$tree/compatible
	l2stat doctor | grep 'warning: .* fused for production'
	echo 32 >"$PMUS"/l2cache_0/caps/counter_width
	echo 1 >"$PMUS"/l2cache_0/caps/cycle_counter
	l2stat doctor | grep 'ok: writes to the PMU are allowed'
}

@test "doctor_names_xen" {
	device ARMHD500:00 acpi:ARMHD500:
	mkdir sys/hypervisor
	echo xen >sys/hypervisor/type
	fails_with "boot without Xen" l2stat doctor
}

@test "other_generations_get_a_warning" {
	machine arm_dsu 6 0
	echo 32 >"$PMUS"/l2cache_0/caps/counter_width
	echo 1 >"$PMUS"/l2cache_0/caps/cycle_counter
	l2stat -e scu_back_invalidate,scu_pftch_cpu_kill -- true 2>notes
	same "$(grep -o '[a-z_]* is known only.*;' notes)" \
		"scu_back_invalidate is known only on the DSU-120, and cluster 0 is a first DSU;"
}

# filters PMU WORD: the terms of a Kunpeng v2.
filters() {
	mkdir "$PMUS/$1/format"
	echo "$2:0-7" >"$PMUS/$1/format/tt_core"
	echo "$2:11-15" >"$PMUS/$1/format/datasrc_cfg"
	echo "$2:16" >"$PMUS/$1/format/datasrc_skt"
}

@test "a_units_filter_parts_the_groups" {
	local pmu=hisi_sccl1_l3c0

	machine hisi_l3c_v2 8 0
	filters l2cache_0 config2
	same "$(l2stat encode l3c_ref l3c_ref:tt_core=2 dat_other_die | sed 's/,name=[^/]*//g')" \
		"{l2cache_0/event=0xb8/,l2cache_0/event=0xb9,config2=0x14000/},\
{l2cache_0/event=0xb8,config2=0x2/}"

	rm -r "${PMUS:?}/l2cache_0"
	other_pmu $pmu 1 ''
	echo 0 >"$PMUS"/$pmu/cpumask
	echo 0x00000030 >"$PMUS"/$pmu/identifier
	filters $pmu config1
	l2stat encode l3c_ref:tt_core=2 | grep "^{$pmu/event=0xb8,config1=0x2,"
	fails_with "would mix up" l2stat -e l3c_ref,l3c_hit:tt_core=2 -- true
}

@test "scan_keeps_results_when_the_command_fails" {
	local scan=(l2stat scan --codes "0x10,0x20" --time 999) status='' found

	machine qcom_falkor_l2 8 0
	# Each works twice, which is enough to find one code.
	cat >fails <<-'END'
	#!/bin/sh
	echo >>runs; touch busy; [ $(wc -l <runs) -le 2 ]
	END
	cat >vanishes <<-'END'
	#!/bin/sh
	touch busy; if [ -e ran ]; then rm vanishes; fi; touch ran
	END
	chmod +x fails vanishes
	seq 9999 >draft.json
	"${scan[@]}" -o draft.json -- ./fails || status+=" $?"
	same "$(list draft.json | grep -o '^  raw_...')" "  raw_010"
	found=$("${scan[@]}" -- ./vanishes) || status+=" $?"
	same "$(grep -o 'raw_...' <<<"$found")" raw_010

	cp draft.json before
	"${scan[@]}" --events draft.json -o draft.json -- ./typo || status+=" $?"
	"${scan[@]}" --events draft.json -o draft.json -- false || status+=" $?"
	cmp before draft.json
	same "$status" " 125 127 127 125"

	"${scan[@]}" -o draft.json -- true
	same "$(<draft.json)" "[]"
	"${scan[@]}" -o /dev/null -- true
	fails_with "no/draft: No such file" "${scan[@]}" -o no/draft -- touch started
	test ! -e started
}

# A survivor would hold the pipe open until it has spoken.
@test "scan_leaves_no_process_behind" {
	machine qcom_falkor_l2 8 0
	l2stat scan --codes 0x10 --time 999 -- sh -c '(sleep 20; echo survived >&2) &' 2>&1 | cat >out
	same "$(grep -c survived out)" 0
}

@test "overridden_events_can_be_missing_too" {
	machine arm_dsu 6 0 1
	echo event=0x2b >sys/bus/event_source/devices/l2cache_1/events/l3d_cache
	echo '[{"EventName": "l3d_cache", "EventCode": "0x2b"},
		{"EventName": "unnamed", "EventCode": 1}]' >mine.json
	same "$(values --events mine.json -e l3d_cache)" "0,,0 1,86,0 ,86,0"
	same "$(values --events mine.json -e unnamed)" "0,1,0 1,2,0 ,3,0"
}

# As under "ssh -t", l2stat leads the session. Killing script hangs up its terminal.
@test "a_hangup_reaches_the_command" {
	local terminal word

	machine qcom_falkor_l2 8 0
	mkfifo said
	cat >waits <<-'END'
	exec >said
	sleep 20 &
	trap 'kill $!; echo hangup; exit' HUP
	echo ready
	wait
	echo nothing
	END
	exec 7<>said
	SHELL=/bin/sh script -qc "exec ${L2STAT[*]@Q} -o /dev/null -- sh waits" /dev/null 3>&- &
	terminal=$!
	read -rt 60 word <&7
	kill -KILL $terminal
	read -rt 60 word <&7
	same "$word" hangup
}

@test "encode_keeps_to_the_share_of_a_core" {
	machine qcom_falkor_l2 4 0 1
	mkdir sys/bus/event_source/devices/l2core
	same "$(l2stat encode --per-core 0x10 0x11 0x12 | sed 's/l2core.//g; s/,name=[^/]*.//g')" \
		"{event=0x10,event=0x12},{event=0x11}"
}

@test "repeated_ranges_add_up" {
	machine qcom_falkor_l2 8 0 1 2
	same "$(values -e 0x10 -c 0 -c 2)" "0,16,0 2,48,0 ,64,0"
	l2stat scan --codes 0-1 --codes 1-2 --time 999 -- true 2>&1 | grep "3 of 3 codes tried"
	fails_with "more than 1024 ranges" l2stat -c "$(seq -s, 1024)" -c 0
}

@test "thresholds_must_be_in_order" {
	local terms

	machine qcom_sm6115_l2 7 0
	thresholds l2cache_0
	for terms in low_threshold=192000 mid_threshold=19200 low_threshold=9:mid_threshold=8; do
		fails_with "must be below mid_threshold" l2stat encode low_range_occur:$terms
	done
	for terms in low_threshold={0,191999,192000:mid_threshold=192001} mid_threshold=19201; do
		l2stat encode "low_range_occur:$terms"
	done
}

# compiler NAME MACHINE: its output has an ELF header's e_machine, and its name.
compiler() {
	cat >"$1" <<-END
	#!/bin/sh
	while [ "\$1" != -o ]; do shift; done
	printf '%18s$2\\0 $1' '' >"\$2"
	END
	chmod +x "$1"
}

@test "a_board_gets_only_its_own_l2stat" {
	local make=(make -s) installed=board/usr/bin/l2stat
	local install=("${make[@]}" -o modules install KDIR=. DESTDIR="$PWD/board" PREFIX=/usr)

	mkdir -p tools include/generated
	cp "$TOP/Makefile" .
	cp -r "$SRC" "$TOP/tools/packaging" tools
	touch l2cache_pmu.ko include/generated/utsrelease.h
	compiler x86-gcc '\076'
	compiler arm-gcc '\267'

	"${make[@]}" l2stat CC="$PWD/x86-gcc"
	"${install[@]}" CC="$PWD/x86-gcc"
	same "$(find board -name 'l2stat*')" ""

	"${make[@]}" l2stat CC="$PWD/arm-gcc"
	same "$(grep -L arm-gcc build/l2stat/{*.o,l2stat})" ""
	"${install[@]}" CC=false
	grep -a arm-gcc "$installed"

	echo stale >build/l2stat/main.o
	"${make[@]}" l2stat CC="$PWD/arm-gcc"
	grep stale build/l2stat/main.o
	"${make[@]}" l2stat CC="$PWD/arm-gcc" CPPFLAGS="-DA='\"b\"'"
	grep -a arm-gcc build/l2stat/main.o
}

@test "every_option_is_documented" {
	local option

	for option in $(all_help | grep -oE -- '--[a-z][a-z-]+' | sort -u); do
		grep -qF -- "${option//-/\\-}" "$SRC/l2stat.1" || same "no $option" "in l2stat.1"
		grep -qF -- "$option" "$SRC/l2stat.bash" || same "no $option" "in l2stat.bash"
	done
}

@test "property numbers" { property numbers; }
@test "property expressions" { property expressions; }
@test "property lists" { property lists; }
@test "property text" { property text; }
@test "property packing" { property packing; }
@test "property patterns" { property patterns; }
