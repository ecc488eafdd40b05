#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The test machine itself: every other test trusts it to report a failure.
# bats file_tags=test,remembered

load common

run=$TOP/tools/vm/run

@test "output_status_and_files" {
	local status=0 word=$'it\'s "$HOME"; *\n'

	head -c 100000 /dev/urandom >'some data'
	# shellcheck disable=SC2016 # for the guest's shell
	"$run" --put 'some data' -- sh -c 'cat some*; printf %s "$1" >&2; sleep 99 & exit 7' sh \
		"$word" >out 2>err || status=$?
	same $status 7
	cmp out 'some data'
	printf %s "$word" | cmp - err
}

@test "a_shell" {
	# The guest's terminal drops what is typed before the shell has started.
	# shellcheck disable=SC2016,SC2094 # for the guest's shell, whose prompt we await
	{ until grep -qs '~ #' out; do sleep 0.2; done; echo 'echo $((6 * 7))x; exit 0'; } |
		"$run" --timeout 100 >out
	grep -q 42x out
}

@test "a_crash_fails" {
	fails_with 'crashed or warned' "$run" -- sh -c 'echo c >/proc/sysrq-trigger'
}

@test "a_backtrace_fails" {
	fails_with 'crashed or warned' "$run" -- sh -c 'echo l >/proc/sysrq-trigger'
}

@test "a_hang_fails" {
	fails_with hung "$run" --timeout 2 -- sleep 100
}

# Opening an event writes to a DSU, whatever its firmware allows.
@test "a_forbidden_access_fails" {
	fails_with 'forbidden register access' "$run" --machine dsu --topology 0,0 \
		--model gate=shut --model junk=off --timeout 60 -- \
		perf stat -a -e l2cache_0/cycles/ true
}

@test "bad_options_are_named" {
	fails_with "no machine 'vax'" "$run" --machine vax -- true
	fails_with "no kernel '2.6'" "$run" --kernel 2.6 -- true
	fails_with "cannot read 'absent'" "$run" --put absent -- true
	fails_with '--topology wants' "$run" --topology 0,,1 -- true
	fails_with 'needs a value' "$run" --kernel
	fails_with 'l2vm.nonsense' "$run" --model nonsense=1 -- true
}

half_done() {
	touch rubbish
	false
}

afresh() {
	start_afresh
	touch result
}

@test "an_interrupted_step_runs_again" {
	fails_with 'failed: first' step "$PWD/dir" key first half_done
	step "$PWD/dir" key second afresh
	same "$(ls dir)" result
	step "$PWD/dir" key third half_done
}
