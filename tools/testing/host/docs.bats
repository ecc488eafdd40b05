#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Every command in the README and the how-to pages: the lines that start with "$ ".
# bats file_tags=full

load common

PAGES=("$TOP/README.md" "$TOP"/Documentation/how-to/*.rst)
SERVER_PAGES=("$TOP"/Documentation/how-to/{false-sharing,memory-bandwidth}.rst)

# commands [PAGE]...: l2stat prints perf's commands with the same prompt, and runs them itself.
commands() {
	sed -nE '/\$ perf (record -o|report -i) /d; s/ +# .*//; s/^ +\$ //p' "${@:-${PAGES[@]}}"
}

@test "no_command_lacks_its_prompt" {
	same "$(grep -E '^ {1,4}(sudo|make|perf|l2stat|insmod) [-a-z]' "${PAGES[@]}")" ""
}

# Each of the others is what a job of this suite runs.
@test "make_targets_have_a_job" {
	local -A job_of=([make]=build/test [make check]=style/check [make test]=runner/check
			 [make demo]=demo/full [make demo-centriq]=demo/full
			 [make l2stat]=docs/full [sudo make install-l2stat]=docs/full)
	local command planned

	planned=$("$TOP/tools/testing/run" --full --jobs)
	while read -r command; do
		grep -x "${job_of[$command]:?no job runs $command}" <<<"$planned"
	done < <(commands | grep -E '^(sudo )?make')
}

@test "l2stat_installs" {
	host_packages libdw-dev libjansson-dev libjs-dygraphs libncurses-dev libpcre2-dev
	mkdir tools
	cp "$TOP/Makefile" .
	cp -r "$TOP/tools/l2stat" tools
	make -j "$JOBS" l2stat CFLAGS=-O0
	make install-l2stat CFLAGS=-O0 DESTDIR="$PWD/root"
	root/usr/local/bin/l2stat list --identifier arm_dsu | grep l3_miss
}

# all_work OPTION...: each of ./lines, on the machine that the options choose.
all_work() {
	"$TOP/tools/vm/run" "$@" --timeout 600 --put lines --put "$TOP/tools/testing/host/docs-guest" \
		-- sh docs-guest | tee out
	same "failed: $(sed -n 's/^worked: //p' out | grep -vxFf - lines)" "failed: "
	echo "$(wc -l <lines) commands" | remark
}

@test "the_servers_pages_run_on_a_server" {
	commands "${SERVER_PAGES[@]}" >lines
	all_work --machine neoverse-metal --no-load
	grep "False sharing of counters" out
	grep "None of them shows" out
}

@test "the_rest_run_on_a_dsu" {
	commands | grep -Ev '^(sudo )?make' | grep -vxFf <(commands "${SERVER_PAGES[@]}") >lines
	all_work --machine dsu --topology 0,0,1,1 --model cache-sets=64
}
