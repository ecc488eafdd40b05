# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What every suite of the host has. Each test starts in an empty folder of its own.

# shellcheck source=tools/vm/lib/all.sh
. "$BATS_TEST_DIRNAME/../../vm/lib/all.sh"

setup() {
	set -uo pipefail
	cd "$BATS_TEST_TMPDIR" || return
}

# remark: shows its input even if the test passes.
remark() {
	sed 's/^#* */# /' >&3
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
