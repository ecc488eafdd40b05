# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # set for the scripts that include this
# The checkers. Each takes files or a folder, and fails on any finding.

MORE_PACKAGES+=(sparse coccinelle ocaml-nox libpython3-dev shellcheck perl git mypy
	dt-schema device-tree-compiler)
SCRIPTS=$CACHE/linux-scripts/scripts
RUFF=$(command -v ruff || echo "$CACHE/ruff/env/bin/ruff")

# Debian's linux-kbuild has neither checkpatch nor the Coccinelle rules.
scripts_fetch() {
	start_afresh
	apt_use bookworm "$HOST_ARCH"
	unpack source linux-source-6.12
	tar -xf source/usr/src/linux-source-6.12.tar.xz --strip-components=1 --wildcards \
		'linux-source-6.12/scripts'
	rm -r source
}

# Debian 12 has no package of ruff.
ruff_fetch() {
	start_afresh
	command -v micromamba || die "install ruff, or micromamba to get ruff from conda-forge"
	micromamba create -y -p "$PWD/env" -c conda-forge ruff
}

need_checkers() {
	need_host
	command -v ruff >/dev/null || step "$CACHE/ruff" 1 "fetching ruff" ruff_fetch
	step "$CACHE/linux-scripts" 1 "fetching the kernel's checkers" scripts_fetch
}

# silent COMMAND...: several checkers exit with 0 whatever they find.
silent() {
	local output

	output=$("$@" 2>&1) && [[ ! $output ]] && return
	echo "$output"
	return 1
}

# run_checkpatch TYPES-TO-IGNORE FILE...: a user's ~/.checkpatch.conf could turn checks off.
run_checkpatch() {
	HOME=$PWD silent perl "$SCRIPTS/checkpatch.pl" --no-tree --strict --terse --quiet \
		--no-summary --show-types --file --ignore "SPDX_LICENSE_TAG,$1" "${@:2}"
}

run_kernel_doc() {
	silent perl "$SCRIPTS/kernel-doc" -none -Werror -Wall "$@"
}

run_shellcheck() {
	(cd "$TOP" && SHELLCHECK_OPTS='' shellcheck --norc -x "$@")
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

# run_coccinelle FILE...: spatch is slow to start, so each rule gets all files in one folder.
run_coccinelle() {
	local rules folder

	mapfile -t rules < <(grep -rlE '^virtual +report' "$SCRIPTS/coccinelle" |
		grep -F "${only_rule-}" | sort)
	((${#rules[@]})) || { echo "no Coccinelle rules"; return 1; }
	folder=$(mktemp -d copy.XXXXXX)
	cp --parents -t "$folder" "$@" || return
	printf '%s\0' "${rules[@]}" |
		silent xargs -0 -n 1 -P "$JOBS" bash -c 'run_rule "$@"' run_rule "$folder" |
		sed "s|$folder||"
}

# run_compiler FOLDER [sparse]: W=1 on what has to be compiled there, and sparse on everything.
run_compiler() {
	local output checked

	output=$(module_make "$1" "${STRICT[@]}" ${2:+C=2 CF=-Wsparse-error} 2>&1) ||
		{ grep -vE '^  (CC|CHECK)' <<<"$output"; return 1; }
	# Linux 7 warns about the host's pahole, which says nothing about our code.
	if grep -E 'warning:|error:' <<<"$output" | grep -v '^warning: pahole version'; then
		return 1
	fi
	[[ ${2-} ]] || return 0

	# Only the plain build has these files.
	if [[ -e $1/drivers/perf/l2cache/pmu/disabled.c ]]; then
		output+=$'\n'$(kbuild "$1" CONFIG_L2CACHE_PMU_SHIM=n "${STRICT[@]}" C=2 \
			CF=-Wsparse-error drivers/perf/l2cache/{perfcore/plain,pmu/disabled}.o 2>&1) ||
			{ tail -n 30 <<<"$output"; return 1; }
	fi
	# Kbuild builds on without sparse if it does not like it.
	checked=$(grep -c '^  CHECK .*drivers/perf/' <<<"$output") || true
	same "sparse saw $checked files" "sparse saw $(find "$1/drivers" -name '*.c' | wc -l) files"
}

plant() {
	printf '// SPDX-License-Identifier: GPL-2.0-only\n%b\n' "$2" >>"$1"
}

# xargs runs these in parallel.
export SCRIPTS
export -f silent run_checkpatch run_kernel_doc run_shellcheck run_rule run_coccinelle
