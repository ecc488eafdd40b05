#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# tools/testing/run itself, in a copy of the tree whose host's suites are two small ones.

load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir tools
	cp -r "$TOP"/tools/{testing,vm} tools
	rm tools/testing/host/*.bats
	printf '%s\n' "@test \"passes\" { echo >>$PWD/build/runs; }" >tools/testing/host/good.bats
	printf '%s\n' '@test "passes" { true; }' \
		"@test \"needs a file\" { test -e $PWD/build/file; }" >tools/testing/host/bad.bats
}

# bats has put its own folder first in the PATH, and marked the environment.
runner() {
	env -i PATH="${PATH#*:}" HOME="$HOME" tools/testing/run "$@"
}

@test "every_test_is_listed" {
	same "$(runner --list | wc -l)" $(($(cat tools/testing/guest/*.c | grep -c '^TEST(') + 3))
	same "$(runner --list bad | xargs -d '\n')" "bad.passes bad.needs a file"
	same "$(runner --list passes | xargs)" "bad.passes good.passes"
	fails_with "the nearest is 'hotplug'" runner hotplog
}

@test "a_test_gets_a_machine_that_can_run_it" {
	same "$(runner --jobs sm6115_thresholds_conflict)" part-of-sm6115-exact/6.12
	same "$(runner --jobs kunit)" part-of-falkor-kunit/debug
	same "$(runner --jobs --on dsu-timing/7 sample.new_period)" part-of-dsu-timing/7
	fails_with "no case that could run it" runner --on dsu-exact/6.12 sm6115_thresholds_conflict
}

@test "a_test_that_no_case_runs_is_an_error" {
	echo 'TEST(forgotten, test, ANY, NEITHER)' >>tools/testing/guest/test_count.c
	fails_with "no machine's case runs forgotten.test" runner --jobs
}

@test "a_failure_prints_the_command_that_repeats_it" {
	fails_with $'#   tools/testing/run \'bad.needs a file\'\n2 passed, 1 failed' runner --check
	fails_with "0 passed, 1 failed" runner 'bad.needs a file'
}

@test "a_skip_is_no_pass" {
	echo '@test "skips" { skip; }' >tools/testing/host/good.bats
	fails_with "0 passed, 1 failed" runner good
}

@test "resume_skips_what_has_passed_on_this_tree" {
	fails_with "2 passed, 1 failed" runner --check
	touch build/file
	same "$(runner --check --resume | tail -n 1) after $(wc -l <build/runs)" \
		"3 passed, 0 failed after 1"
	echo '# changed' >>tools/testing/cases
	runner --check --resume
	same "$(wc -l <build/runs)" 2
}

@test "an_interrupted_run_ends_its_jobs" {
	# shellcheck disable=SC2016 # for that test's own shell
	echo '@test "hangs" { echo $$ >'"$PWD"'/build/pid; sleep 99; }' >tools/testing/host/bad.bats
	env -i PATH="${PATH#*:}" HOME="$HOME" tools/testing/run --check >out 2>&1 3>&- &
	timeout 60 sh -c 'until grep -qs "^ok . good" out && [ -s build/pid ]; do sleep 0.1; done'
	kill $!
	wait $! || same $? 130
	grep "to go on: tools/testing/run --resume --check" out
	timeout 20 tail --pid "$(<build/pid)" -s 0.1 -f /dev/null
}

# stamped FILE...: those that make wants to check. They then count as passed.
stamped() {
	make -sC tools/testing/host L2VM_BUILD="$PWD/build" changed STAMP=test FILES="${*/#/$PWD/}" |
		xargs -r basename -a | xargs
	mv build/passed/test{.started,}
}

@test "a_stamp_hides_no_change" {
	touch a b tools/testing/host/style.bats
	sleep 0.02
	same "$(stamped a b)" "a b"
	same "$(stamped a b)" ""
	sleep 0.02
	touch b
	sleep 0.02
	same "$(stamped a b)" b
	sleep 0.02
	touch tools/testing/host/checkers.bash
	same "$(stamped a b)" "a b"
}
