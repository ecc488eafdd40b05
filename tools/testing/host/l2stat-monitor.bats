#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# l2stat as a service: Prometheus text, logs and settings.

load l2stat

series() {
	sed '/^#/d; s/ [^ ]*$//' "$@"
}

@test "two_instances_share_no_series" {
	machine arm_dsu 6 0 1
	mkdir other
	l2stat --prometheus -e 0x10 -o a.prom -- true
	l2stat --prometheus -e 0x20 -o other/a.prom -- true
	same "$(series a.prom other/a.prom | sort | uniq -d)" ""
	same "$(series a.prom | grep file= | cut -d'{' -f1 | uniq | xargs)" \
		"l2stat_cluster_info l2stat_timestamp_seconds"
	grep -Fx "l2stat_cluster_info{cluster=\"1\",cpus=\"2-3\",identifier=\"arm_dsu-r1p0\",\
file=\"$(pwd -P)/a.prom\"} 1" a.prom
}

@test "a_log_survives_restarts" {
	local log=(l2stat --csv -e 0x10 -c 0 --append -o log)

	machine arm_dsu 6 0
	"${log[@]}" -- true
	"${log[@]}" -- true
	same "$(cut -d, -f3 log | xargs)" "scope cluster total cluster total"
	printf '2030-01-01T' >>log
	"${log[@]}" -- true
	same "$(tail -n 3 log | awk -F, '{ print NF }' | xargs)" "1 8 8"
	cp log before
	fails_with "holds another kind of output" l2stat --json -e 0x10 --append -o log -- true
	cmp log before
}

# The command does as logrotate does, between samples and during them.
@test "a_log_survives_copytruncate" {
	local file

	machine arm_dsu 6 {0..39}
	cat >rotate <<-'END'
	for n in $(seq 20); do
		until [ "$(wc -l <log)" -gt 200 ]; do :; done
		cp log log.$n
		: >log
	done
	END
	l2stat --csv -e 0x10,0x20 -i 1ms --append -o log -- timeout 30 sh rotate
	for file in log.*; do
		same "$(head -c 12 "$file") $(grep -c ^time "$file")" "time,seconds 1"
		same "$(head -n 200 "$file" | awk -F, '{ print NF }' | uniq)" 8
	done
}

@test "a_command_that_cannot_run_leaves_the_file" {
	machine arm_dsu 6 0
	seq 9999 | tee before >out
	fails_with "cannot run ./typo" l2stat -e 0x10 -o out -- ./typo
	cmp before out
	l2stat -e 0x10 --csv -o out -- true
	same "$(wc -l <out)" 3
}

@test "the_commands_output_stays_out_of_the_data" {
	local to

	machine arm_dsu 6 0
	for to in null stderr its.log; do
		l2stat --json -e 0x10 --command-output $to -- echo hello 2>>errors | jq -e .id,.scope
	done
	same "$(grep -c hello errors its.log | xargs)" "errors:1 its.log:1"
}

@test "rates_are_per_second" {
	machine arm_dsu 6 0
	common_events l2cache_0
	l2stat --json --rate -e bus_access,l3_miss -- sleep 0.1 | jq -se 'length == 2 and all(
		(.values.bus_access * .seconds | round) == 25 and (.values.l3_miss | round) == 98 and
		.units == { bus_access: "beats/s", l3_miss: "%" })'
	fails_with "use rate()" l2stat --rate --prometheus
}

bytes_per_beat() {
	l2stat --json -e bus_access,bandwidth "$@" -- true |
		jq -s '.[0] | .values.bandwidth * 1e6 * .seconds / .values.bus_access | round'
}

# selftest reads 16 MiB. The fake has no other behaviour of a DSU, so other checks fail.
@test "selftest_measures_the_bus_and_a_file_keeps_it" {
	machine arm_dsu 6 0
	common_events l2cache_0
	mkdir etc
	l2stat -- true 2>&1 | grep "bandwidth is not shown: .*selftest --save"
	FAKE_STEP=750000 fails_with "750000 beats for 16777216 bytes fit no width" l2stat selftest --save
	FAKE_STEP=540000 fails_with "'l2stat selftest --save' writes 32" l2stat selftest
	test ! -e etc/l2stat
	FAKE_STEP=540000 fails_with "ok    l2cache_0  bytes per beat: 32," l2stat selftest --save
	same "$(bytes_per_beat) $(bytes_per_beat --bytes-per-beat 8)" "32 8"
	l2stat -- true | grep -F "bandwidth(MB/s)"

	machine arm_dsu 6 1
	FAKE_STEP=262144 fails_with "differ in width" l2stat selftest --save
	same "$(bytes_per_beat)" 32
	printf '\xef\xbb\xbf# ours\r\n\r\n 0X10 # bytes\r\n' >etc/l2stat/bytes-per-beat
	same "$(bytes_per_beat)" 16
	echo 16 bytes >etc/l2stat/bytes-per-beat
	fails_with "bytes-per-beat:1: the file must hold one number" l2stat -- true
}

@test "list_and_topology_give_json" {
	machine arm_dsu 6 3
	same "$(l2stat topology --json | jq -c '[.cluster, .cpus, .counters, .node]')" \
		'[3,"6-7",6,null]'
	l2stat list --json >entries
	same "$(jq -r .name entries)" "$(l2stat list | awk '/^  [^ ]/ { print $1 }')"
	same "$(jq -c 'select(.name == "l3d_cache") | [.kind, .code, .unavailable]' entries)" \
		'["cluster",43,"this hardware lacks the event"]'
}

@test "the_version_is_the_packages" {
	same "$(l2stat --version)" "l2stat $(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$TOP/dkms.conf")"
	grep -F "($(l2stat --version | cut -d' ' -f2))" <(head -n 1 "$TOP/debian/changelog")
	same "$(grep -m1 '^## ' "$TOP/CHANGELOG.md")" "## $(l2stat --version | cut -d' ' -f2)"
}
