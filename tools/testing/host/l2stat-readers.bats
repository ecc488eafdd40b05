#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What l2stat writes and ships, as read by others: a browser, Prometheus, systemd and dpkg.
# bats file_tags=full

load l2stat
load meshes
load ../../demo/browser.sh

setup_file() {
	need_browser
	host_packages systemd
	step "$CACHE/promtool" 1 "fetching promtool" promtool_fetch
	need_l2stat
}

PROMTOOL=$CACHE/promtool/promtool
DASHBOARD=$TOP/tools/packaging/grafana-dashboard.json

# To install the package would start a server.
promtool_fetch() {
	start_afresh
	apt_use bookworm "$HOST_ARCH"
	unpack all prometheus
	mv all/usr/bin/promtool .
	rm -r all
}

# drawn RECORDING: the page's body, once its script has run without a complaint.
drawn() {
	l2stat report --html -o page.html "$1"
	browse page.html --dump-dom 2>log | sed -n '/<h1 class/,$p' >body
	same "$(grep CONSOLE log)" ""
}

@test "a_browser_draws_the_page" {
	drawn "$SRC/tests/version-1.l2s"
	same "$(grep -o '<h3[^>]*>[^<]*' body | sed 's/.*>//' | paste -sd,)" \
		"l3_miss (%),bandwidth (MB/s),l3d_cache (/s),l3d_cache_refill (/s),bus_access (beats/s)"
	# The heat map has one, and each plot two. Its scale ends at the highest rate.
	same "$(grep -o '<canvas' body | wc -l)" 11
	grep -E 'class="ramp"[^>]*></span><span class="">2M<' body
	grep -F '>~8,000<' body
}

@test "a_browser_shows_names_as_text" {
	drawn "$SRC/tests/version-1-users.l2s"
	grep -F '>The top processes<' body
	grep -E '<li class="">[^<]* caused [0-9]+% of' body
	grep -F '>The top processes over time<' body
	grep -F '>&lt;/script&gt;&lt;img src=x&gt;"=, (pid 8)<' body
	same "$(grep -c '<img' body)" 0
}

@test "a_browser_draws_the_systems_rows" {
	altra_with_meshes
	l2stat record -i 10ms -n 4 -o mesh.l2s
	drawn mesh.l2s
	grep -F '>The system cache and memory<' body
	grep -F '>memory_bandwidth (MB/s)<' body
}

some_series() {
	machine arm_dsu 6 0 1
	common_events l2cache_0
	other_pmu armv8_pmuv3_0 50 0-3
	common_events armv8_pmuv3_0
	l2stat --prometheus -o 'a"b\.prom' -- true
	l2stat --prometheus --per-core -- true >cores.prom
	l2stat --prometheus --task -- true >task.prom
}

@test "promtool_accepts_the_series" {
	local file

	some_series
	for file in *.prom; do
		"$PROMTOOL" check metrics <"$file"
	done
	sed '/^# HELP/d' task.prom | fails_with "no help text" "$PROMTOOL" check metrics
}

# The fake kernel has no ring buffers, so top needs a guest.
@test "promtool_accepts_the_rows_of_top" {
	cat >top.sh <<-'END'
	name=$(printf 'a"b\\\n\377')
	cp "$(which l2work)" "$name"
	l2stat top --prometheus -o top.prom -- "./$name" cause 0xa0 0 5
	cat top.prom
	END
	"$TOP/tools/vm/run" --machine dsu --put top.sh -- sh top.sh >top.prom
	grep -F 'command="a\"b\\ ?"' top.prom
	"$PROMTOOL" check metrics <top.prom
}

# Prometheus itself runs each panel's query over our series, and must find something.
@test "the_dashboards_queries_find_our_series" {
	"$TOP/tools/vm/run" --machine neoverse-metal --no-load -- sh -c \
		'l2stat --prometheus -n 1; l2stat top --by cgroup --prometheus -n 1' >both.prom
	"$PROMTOOL" check metrics < <(grep -v l2stat_cluster_info both.prom)
	sed -nE 's/^([^#{ ]+)(\{.*\})? ([^ ]+)$/\1\2\t\3/p' both.prom | sort -ut$'\t' -k1,1 >series
	jq -n --rawfile series series --slurpfile board "$DASHBOARD" '{ tests: [{
		interval: "1m",
		input_series: [$series | split("\n")[] | select(. != "") | split("\t") |
			{ series: .[0], values: "1+1x5" }],
		promql_expr_test: [$board[0].panels[].targets[].expr |
			gsub("\\$__rate_interval"; "5m") | gsub("\\$[a-z]+"; ".*") |
			{ expr: "count(\(.)) > bool 0", eval_time: "5m",
			  exp_samples: [{ labels: "{}", value: 1 }] }] }] }' >queries.json
	same "$(jq '.tests[0].promql_expr_test | length' queries.json)" 11
	"$PROMTOOL" test rules queries.json
}

@test "the_alerts_fire_when_they_should" {
	"$PROMTOOL" test rules "$BATS_TEST_DIRNAME/alerts.yml"
}

@test "the_package_works_outside_the_checkout" {
	local unit=root/lib/systemd/system/l2stat.service command

	L2VM_BUILD=$PWD make -s -C "$TOP" deb
	dpkg-deb -R deb/l2stat_*.deb root
	cp "$SRC/tests/version-1.l2s" run.l2s
	root/usr/bin/l2stat report --html run.l2s | cmp - <(l2stat report --html run.l2s)
	root/usr/bin/l2stat compare --markdown run.l2s run.l2s | grep "no difference"
	jq -e .panels root/usr/share/l2stat/grafana-dashboard.json >/dev/null
	"$PROMTOOL" check rules root/usr/share/l2stat/l2stat-alerts.yml
	grep -F 'l2stat top --by cgroup --prometheus -o /run/l2stat-containers/' "${unit/.s/-containers.s}"
	ls root/usr/share/doc/l2stat/{how-to/monitoring.rst*,l2stat-recording.rst*}

	# Installing starts nothing, and enables only what the user had enabled before.
	grep "debian-installed 'l2stat.service'" root/DEBIAN/postinst
	same "$(grep -c '_dh_action=start\|invoke start' root/DEBIAN/postinst)" 0
	same "$(grep Capabilit $unit | cut -d= -f2 | xargs)" "CAP_PERFMON CAP_PERFMON"
	sed "s|=/usr/bin|=$PWD/root/usr/bin|" $unit >l2stat.service
	same "$(systemd-analyze verify --man=no ./l2stat.service 2>&1 | grep l2stat)" ""
	systemd-analyze security --offline=yes --threshold=15 ./l2stat.service | tail -n 1 | remark

	machine arm_dsu 6 0
	common_events l2cache_0
	read -ra command < <(sed -n "s|^ExecStart=[^ ]*||; T; s|/run/l2stat/||; s/ \$L2.*//; p" $unit)
	l2stat "${command[@]}" -i 1ms -n 1
	"$PROMTOOL" check metrics <l2stat.prom
}
