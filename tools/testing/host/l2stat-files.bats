#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What l2stat has written survives mistakes, crashes and other writers.

load l2stat

V1=$SRC/tests/version-1.l2s

# The first l2stat runs the second as its command, once it has written something.
@test "a_second_writer_is_refused" {
	local second

	machine arm_dsu 6 0
	common_events l2cache_0
	for second in "record --append -n 1" "record -n 1" "--csv -n 1" "report $V1" \
		"scan --codes 1 -o log -- true #"; do
		rm -f log
		l2stat record --append -e 0x10 -i 1ms -o log -- sh -c \
			"until [ -s log ]; do :; done; ${L2STAT[*]} $second -o log" 2>said || true
		grep "another l2stat is writing to log" said
		l2stat report log | grep 0x10
	done
	fails_with "another l2stat is writing" l2stat --prometheus -e 0x10 -i 1ms -o a.prom -- sh -c \
		"until [ -s a.prom ]; do :; done; ${L2STAT[*]} --prometheus -n 1 -o a.prom"
}

@test "writers_of_whole_lines_share_a_log" {
	machine arm_dsu 6 0
	l2stat --csv --append -e 0x10 -o log -- "${L2STAT[@]}" --csv --append -e 0x20 -o log -- true
	same "$(cut -d, -f5 log | xargs)" "name 0x20 0x20 0x10 0x10"
}

@test "frames_of_two_recorders_get_a_warning" {
	{ head -n 2 "$V1"; head -n 3 "$V1"; sed -n '3s/"clock_ns":103/"clock_ns":104/p' "$V1"; } >mixed
	l2stat report mixed 2>&1 | grep "two recorders wrote at once"
}

@test "a_mistyped_command_costs_no_result" {
	local command

	machine arm_dsu 6 0
	common_events l2cache_0
	for command in record --csv; do
		rm -f kept*
		echo precious >target
		chmod 640 target
		ln -s target kept
		for _ in 1 2; do
			fails_with "kept as $(pwd -P)/target.old" l2stat $command -o kept -- sh -c ./typo
		done
		same "$(grep -l precious target*) $(stat -c %a target)" "target.old.2 640"
		l2stat $command -o kept -- true
		same "$(echo target*)" "target target.old target.old.2"
		same "$(<target.old.2)" precious
		rm target*
	done
}

@test "a_mistyped_command_costs_no_profile" {
	cores armv8_pmuv3 1 0-1 l2d_cache=0x16 l2d_cache_refill=0x17
	mkdir -p "$CPUS"
	echo 0-1 >"$CPUS"/online
	printf '#!/bin/sh\necho bad >perf.data; exit 1\n' >perf
	chmod +x perf
	echo precious >perf.data
	for _ in 1 2; do
		PATH=$PWD:$PATH fails_with "cannot run ./typo" l2stat profile -- ./typo
	done
	same "$(cat perf.data*)" precious
	for _ in 1 2; do
		PATH=$PWD:$PATH fails_with "kept as perf.data.old" l2stat profile -- false
	done
	same "$(<perf.data.old.2)" precious
}

@test "a_cut_header_hides_no_later_run" {
	local cut

	machine arm_dsu 6 0
	for cut in 3 40 300; do
		head -c $cut "$V1" >log
		fails_with "the header is cut short" l2stat report log
		printf '\n{"format":"l2' >>log
		l2stat record --append -e 0x10 -o log -- true
		l2stat report log | grep -E '^total +16$'
	done
}

@test "a_compressed_file_is_named_as_such" {
	gzip <"$V1" >old.gz
	fails_with "compressed; unpack it with zcat" l2stat report old.gz
	fails_with "compressed; unpack it with zcat" l2stat report - <old.gz
	fails_with "compressed; unpack it with zcat" l2stat compare old.gz "$V1"
	fails_with "compressed; unpack it with zcat" l2stat list --identifier arm_dsu --events old.gz
}

@test "long_text_is_not_cut" {
	local long

	long=$(printf 'x%.0s' {1..20000})end
	sed "s/=HYPERLINK(1)/$long/; s/An event/$long/; 2s/\"rows\"/\"notes\":[\"$long\"],&/" \
		"$SRC/tests/version-1-users.l2s" >long.l2s
	same "$(l2stat report long.l2s 2>&1 | grep -c "$long")" 2
	l2stat report --html long.l2s | sed -n '/id="data"/,/^<.script>/p' | sed '1d; $d' |
		jq -e --arg long "$long" '[.whole.rows[][0], .whole.notes[], .columns[].description |
			select(contains($long))] | length == 3'
	fails_with "$long" l2stat report "$long"
}

@test "a_clock_that_is_set_gets_a_note" {
	sed '3s/"time_ns":18/"time_ns":19/' "$V1" | l2stat report - 2>&1 | grep "the clock was set"
	same "$(l2stat report "$V1" 2>&1 | grep -c "the clock was set")" 0
}
