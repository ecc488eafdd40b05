# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # set for the scripts that include this
# The checkers. Each takes files or a folder, and fails on any finding.

MORE_PACKAGES+=(sparse coccinelle ocaml-nox libpython3-dev shellcheck perl git
	dt-schema device-tree-compiler)
SCRIPTS=$CACHE/linux-scripts/scripts

# Debian's linux-kbuild has neither checkpatch nor the Coccinelle rules.
scripts_fetch() {
	start_afresh
	apt_use bookworm "$HOST_ARCH"
	unpack source linux-source-6.12
	tar -xf source/usr/src/linux-source-6.12.tar.xz --strip-components=1 --wildcards \
		'linux-source-6.12/scripts'
	rm -r source
}

need_scripts() {
	step "$CACHE/linux-scripts" 1 "fetching the kernel's checkers" scripts_fetch
}

# silent COMMAND...: several checkers exit with 0 whatever they find.
silent() {
	local output

	output=$("$@" 2>&1) && [[ ! $output ]] && return
	echo "$output"
	return 1
}

# run_checkpatch TYPES-TO-IGNORE FILE...
run_checkpatch() {
	printf '%s\0' "${@:2}" | silent xargs -0 -n 8 -P "$JOBS" perl "$SCRIPTS/checkpatch.pl" \
		--no-tree --strict --terse --quiet --no-summary --show-types --file \
		--ignore "SPDX_LICENSE_TAG,$1"
}

run_kernel_doc() {
	silent perl "$SCRIPTS/kernel-doc" -none -Werror -Wall "$@"
}

run_shellcheck() {
	(cd "$TOP" && shellcheck -x "$@")
}

# run_rule FOLDER RULE
run_rule() {
	local options

	options=$(sed -n 's|^// Options: *||p' "$2")
	# shellcheck disable=SC2086 # several words
	spatch -D report --very-quiet --no-show-diff --timeout 120 --cocci-file "$2" \
		$options --no-includes --include-headers --dir "$1" 2>/dev/null ||
		echo "spatch failed on $2"
}

# run_coccinelle FOLDER [RULE]...
run_coccinelle() {
	local rules=("${@:2}")

	((${#rules[@]})) ||
		mapfile -t rules < <(grep -rlE '^virtual +report' "$SCRIPTS/coccinelle" | sort)
	((${#rules[@]})) || { echo "no Coccinelle rules"; return 1; }
	export -f run_rule
	printf '%s\0' "${rules[@]}" |
		silent xargs -0 -n 1 -P "$JOBS" bash -c 'run_rule "$@"' run_rule "$1"
}

# run_compiler FOLDER: W=1 and sparse, on a copy of the module's sources there.
run_compiler() {
	local output objects checked

	output=$(module_make "$1" W=1 KCFLAGS=-Werror C=2 CF=-Wsparse-error 2>&1) ||
		{ grep -vE '^  (CC|CHECK)' <<<"$output"; return 1; }
	if grep -E 'warning:|error:' <<<"$output"; then
		return 1
	fi
	# Kbuild builds on without sparse if it does not like it.
	objects=$(find "$1/drivers" -name '*.c' | wc -l)
	checked=$(grep -c 'CHECK.*drivers/' <<<"$output")
	same "sparse saw $checked files" "sparse saw $objects files"
}
