# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Paths, messages and cached build steps, for every script of the test machine.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)
# What depends only on Debian's archive is shared between checkouts.
CACHE=${L2VM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/l2cache-pmu}
BUILD=${L2VM_BUILD:-$TOP/build}
JOBS=$(nproc)
export TOP CACHE BUILD JOBS

# Our own make runs must not inherit the options of a make that called us.
unset MAKEFLAGS MAKELEVEL MFLAGS

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

# 125 is the status that env and timeout use for a failure of their own.
die() {
	say "$@"
	exit 125
}

# digest PATH...: one hash over the names and contents of files below $TOP.
digest() {
	(cd "$TOP" && find "$@" -type f ! -name '*.o' ! -name '.*' -print0 |
		LC_ALL=C sort -z | xargs -0r sha256sum | sha256sum | cut -c-16)
}

step_done() {
	[[ -f $1/.done && $(<"$1/.done") == "$2" ]]
}

# step DIR KEY TITLE COMMAND...: run COMMAND in DIR unless it has already
# succeeded there for KEY. The stamp is written last, so an interrupted step
# runs again, and a lock lets several runs share one cache.
step() {
	local dir=$1 key=$2 title=$3 lock pid status=0 start=$SECONDS next=15
	shift 3

	step_done "$dir" "$key" && return
	mkdir -p "$dir"
	exec {lock}>"$dir.lock"
	flock -n "$lock" || { say "waiting for another run: $title"; flock "$lock"; }
	if ! step_done "$dir" "$key"; then
		say "$title"
		rm -f "$dir/.done"
		# "set -e" holds here unless our caller is itself part of a condition.
		(set -e; trap - INT; cd "$dir"; "$@") >"$dir.log" 2>&1 </dev/null &
		pid=$!
		while kill -0 "$pid" 2>/dev/null; do
			sleep 0.1
			if ((SECONDS - start >= next)); then
				say "  $next s: $(tail -n 1 "$dir.log" | cut -c-64)"
				((next += 15))
			fi
		done
		wait "$pid" || status=$?
		if ((status)); then
			tail -n 40 "$dir.log" >&2
			die "failed: $title (the whole log is $dir.log)"
		fi
		echo "$key" >"$dir/.done"
	fi
	exec {lock}>&-
}

# Drop whatever an interrupted or outdated step left in the current folder.
start_afresh() {
	find . -mindepth 1 -delete
}
