#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What l2stat sharing makes of samples that the model of SPE cannot give. A script stands for
# "perf script", and prints lines in its format. The program is real, but it never runs.

load l2stat

L1_LOAD=288100142 PEER_LOAD=8488000442 STORE=1e88080024

setup_file() {
	host_packages "${KERNEL_PACKAGES[@]}" time
	need_l2stat
}

# assemble INSTRUCTION...: the first is at 0x400000, and the variable "data" at 0x500000.
assemble() {
	printf '%s\n' '.globl _start' '_start:' "$@" .bss '.type data, %object' '.size data, 64' \
		'data: .skip 64' >app.s
	aarch64-linux-gnu-gcc -g -march=armv8.4-a -nostdlib -static -o app app.s \
		-Wl,-Ttext=0x400000,-Tbss=0x500000,--build-id=none
	mkdir -p bin
	printf '#!/bin/sh\nexec cat "%s/samples"\n' "$PWD" >bin/perf
	chmod +x bin/perf
	PATH=$PWD/bin:$PATH
	echo "0/0 [000] 0.0: PERF_RECORD_MMAP2 7/7: [0x400000(0x1000) @ 0x10000 00:02 1 1]: r-xp $PWD/app" |
		tee start >samples
	touch perf.data
}

# sample THREAD CPU OFFSET SOURCE INSTRUCTION
sample() {
	printf ' 7/%d [%03d] TIME: %x %s |OP any|BLK  N/A  90  %x\n' "$1" "$2" $((0x500000 + $3)) "$4" \
		$((0x400000 + 4 * $5))
}

# repeat N: what is on standard input is added to the samples that many times.
repeat() {
	awk -v n="$1" '{ text = text $0 "\n" } END {
		parts = split(text, part, "TIME")
		for (i = 1; i <= n; i++)
			for (p = 1; p <= parts; p++)
				printf "%s%s", part[p], p < parts ? sprintf("%.3f", i / 1000) : ""
	}' >>samples
}

kinds() {
	l2stat sharing --json perf.data | jq -r '"\(.variable) \(.kind)"'
}

@test "an_atomic_writes_though_it_looks_like_a_load" {
	assemble 'ldadd w1, w2, [x0]' 'ldr w1, [x0]'
	{ sample 7 0 0 $L1_LOAD 0; sample 8 1 0 $L1_LOAD 0; sample 8 1 256 $STORE 9; } | repeat 300
	same "$(kinds)" "data true"
	sed -i 's/400000$/400004/' samples
	same "$(kinds)" ""
}

@test "the_width_comes_from_the_instruction" {
	local one expected=(
		'strb w1, [x0]=1,true' 'ldrsh x1, [x0]=2,false' 'str x1, [x0, x2]=8,true'
		'ldr q1, [x0]=16,false' 'stp x1, x2, [x0]=16,true' 'ldp q1, q2, [x0]=32,false'
		'ldpsw x1, x2, [x0]=8,false' 'ldaxr w1, [x0]=4,false' 'stlxr w2, x1, [x0]=8,true'
		'casal x1, x2, [x0]=8,true' 'caspa x2, x3, x4, x5, [x0]=16,true' 'swpb w1, w2, [x0]=1,true'
		'ldapr x1, [x0]=8,false' 'stlur w1, [x0]=4,true' 'ldraa x1, [x0]=8,false'
		'st1 {v0.16b, v1.16b}, [x0]=32,true' 'ldar x1, [x0]=8,false' 'dc zva, x0=64,true'
	)

	for one in "${expected[@]}"; do
		assemble "${one%=*}" 'strb w1, [x0]'
		{ sample 7 0 0 $L1_LOAD 0; sample 8 1 63 $STORE 1; } | repeat 300
		same "${one%=*}=$(l2stat sharing --json perf.data |
			jq -r '.accesses[] | select(.thread == 7) | "\(.size),\(.writes)"')" "$one"
	done
}

@test "a_wide_access_overlaps_a_narrow_one" {
	assemble 'str x1, [x0]' 'str w1, [x0]'
	{ sample 7 0 0 $STORE 0; sample 8 1 4 $STORE 1; } | repeat 300
	same "$(kinds)" "data true"
	sed -i 's/400000$/400004/' samples
	same "$(kinds)" "data false"
}

@test "a_final_sum_does_not_make_sharing_true" {
	assemble 'str x1, [x0]' 'ldr x1, [x0]'
	{ sample 8 0 0 $STORE 0; sample 9 1 8 $STORE 0; } | repeat 300
	{ sample 7 0 0 $PEER_LOAD 1; sample 7 0 8 $PEER_LOAD 1; } | repeat 5
	same "$(kinds)" "data false"
}

@test "data_that_is_set_up_once_or_stays_on_one_cpu_is_not_contended" {
	assemble 'str x1, [x0]' 'ldr x1, [x0]'
	sample 7 0 0 $STORE 0 | repeat 50
	{ sample 8 1 0 $L1_LOAD 1; sample 9 2 0 $L1_LOAD 1; } | repeat 300
	{ sample 8 1 64 $STORE 0; sample 9 1 72 $STORE 0; } | repeat 300
	l2stat sharing perf.data | grep "None of them"
}

# record THREAD CPU TEXT
record() {
	echo " 7/$1 [00$2] TIME: PERF_RECORD_$3"
}

@test "threads_that_follow_each_other_do_not_fight" {
	local thread

	assemble 'str x1, [x0]'
	for thread in {10..29}; do
		record 7 0 "FORK(7:$thread):(7:7)"
		sample "$thread" $((thread % 2)) 0 $STORE 0
		record "$thread" $((thread % 2)) "EXIT(7:$thread):(7:7)"
	done | repeat 30
	l2stat sharing perf.data | grep "None of them"

	cp start samples
	{ sample 8 0 0 $STORE 0 | sed s/TIME/1.0/; sample 9 1 8 $STORE 0 | sed s/TIME/2.0/; } |
		repeat 300
	awk '{ sub(/ [12]\.0:/, " " NR ".0:"); print }' samples >slow
	mv slow samples
	l2stat sharing perf.data | grep "None of them"
}

@test "other_processes_in_a_recording_of_the_machine_change_nothing" {
	assemble 'str x1, [x0]'
	printf ' 3/3 [00%d] 0.0: PERF_RECORD_COMM exec: cron:3/3\n' 0 1 >>samples
	{ record 8 0 "SWITCH_CPU_WIDE IN"; sample 8 0 0 $STORE 0; sample 9 1 8 $STORE 0; } | repeat 300
	same "$(kinds)" "data false"
}

@test "without_stores_it_cannot_tell_who_writes" {
	assemble 'ldr x1, [x0]'
	{ sample 8 1 0 $PEER_LOAD 0; sample 9 2 0 $PEER_LOAD 0; } | repeat 300
	fails_with "Cannot tell: the recording has almost no stores" l2stat sharing perf.data
}

@test "without_times_it_cannot_tell" {
	assemble 'str x1, [x0]'
	{ sample 7 0 0 $STORE 0 | repeat 300; sample 8 1 8 $STORE 0 | repeat 300; }
	sed -i 's/ [0-9.]*:/ 0.0:/' samples
	fails_with "Cannot tell: the samples have no times" l2stat sharing perf.data
}

@test "a_program_that_has_changed_gives_no_names" {
	assemble 'str x1, [x0]'
	{ sample 7 0 0 $STORE 0; sample 8 1 8 $STORE 0; } | repeat 300
	touch -d '1 hour ago' perf.data
	same "$(kinds 2>notes)" "null false"
	grep "has changed since the recording" notes
}

@test "memory_does_not_grow_with_the_samples" {
	local n peak=()

	assemble 'str x1, [x0]'
	for n in 20000 200000; do
		cp start samples
		{ sample 7 0 0 $STORE 0; sample 8 1 8 $STORE 0; } | repeat $n
		command time -f %M -o peak "${L2STAT[@]}" sharing --json perf.data | jq -e ".samples == 2 * $n"
		peak+=("$(<peak)")
	done
	((peak[1] < peak[0] + 1024))
}

# The sanitizer would keep what is freed.
@test "lines_that_are_streamed_are_forgotten" {
	local n peak=()

	assemble 'str x1, [x0]'
	for n in 100000 400000; do
		seq $n | awk -v store=$STORE '{
			printf " 7/7 [000] %.4f: %x %s |OP|BLK 5 400000\n", $1 / 1e4, $1 * 64, store }' >samples
		ASAN_OPTIONS=detect_leaks=0:quarantine_size_mb=0 command time -f %M -o peak \
			"$SANITIZED/fake" sharing perf.data | grep "None of them"
		peak+=("$(<peak)")
	done
	((peak[1] < peak[0] * 5 / 4))
}
