# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# KTAP for tests that run on the host.

# ktap FUNCTION...: each is a test that runs under "set -e" in an empty folder.
# Its output is shown if it fails, and its lines that start with "# " always.
ktap() {
	local name n=0 status=0 dir

	echo "KTAP version 1"
	echo "1..$#"
	for name; do
		dir=$(mktemp -d)
		# shellcheck disable=SC2086 # a name may carry arguments
		(set -e; cd "$dir"; $name) >"$dir.log" 2>&1 </dev/null &
		if wait $!; then
			grep -a '^# ' "$dir.log" || true
			echo "ok $((++n)) $name"
		else
			tail -n 100 "$dir.log" | sed 's/^/# /'
			echo "not ok $((++n)) $name"
			status=1
		fi
		rm -rf "$dir" "$dir.log"
	done
	return $status
}

# fails_with TEXT COMMAND...: the command fails, and says TEXT.
fails_with() {
	local output

	if output=$("${@:2}" 2>&1); then
		printf '%s\nsucceeded, but should not have: %s\n' "$output" "${*:2}"
		return 1
	fi
	[[ $output == *"$1"* ]] && return
	printf '%s\nfailed, but not with: %s\n' "$output" "$1"
	return 1
}

same() {
	[[ $1 == "$2" ]] && return
	printf 'got:    %s\nwanted: %s\n' "$1" "$2"
	return 1
}
