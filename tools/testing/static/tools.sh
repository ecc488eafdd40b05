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

# sourced_by SCRIPT: what shellcheck may read with it. To err on the safe side, that is each
# of $candidates whose name is a word in a line that sources a file, and so on from there.
sourced_by() {
	local queue=("$1") i word file
	local -A seen=(["$1"]=yes)

	for ((i = 0; i < ${#queue[@]}; i++)); do
		while read -r word; do
			# shellcheck disable=SC2154 # the caller's
			for file in "${candidates[@]}"; do
				[[ $file == */"$word" && ! ${seen[$file]-} ]] || continue
				seen[$file]=yes
				queue+=("$file")
				echo "$file"
			done
		done < <(grep -E 'shellcheck.* source=|^([^#]*[[:space:];&|({])?(\.|source)\s' \
			"${queue[i]}" | grep -oE '[[:alnum:]_.+-]+' | sort -u)
	done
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
	export -f run_rule
	printf '%s\0' "${rules[@]}" |
		silent xargs -0 -n 1 -P "$JOBS" bash -c 'run_rule "$@"' run_rule "$folder" |
		sed "s|$folder||"
}

# run_compiler FOLDER [sparse]: W=1, and sparse, on those of the module's sources there that
# have to be compiled.
run_compiler() {
	local output file compiled checked

	output=$(module_make "$1" "${STRICT[@]}" ${2:+C=1 CF=-Wsparse-error} 2>&1) ||
		{ grep -vE '^  (CC|CHECK)' <<<"$output"; return 1; }
	# Linux 7 warns about the host's pahole, which says nothing about our code.
	if grep -E 'warning:|error:' <<<"$output" | grep -v '^warning: pahole version'; then
		return 1
	fi
	compiled=$(grep -c '^  CC .*drivers/perf/' <<<"$output") || true
	echo "# compiled $compiled files; any others passed before with the same inputs"
	[[ ${2-} ]] || return 0

	# Kbuild builds on without sparse if it does not like it.
	checked=$(grep -c '^  CHECK .*drivers/perf/' <<<"$output") || true
	same "sparse saw $checked files" "sparse saw $compiled files" || return
	while read -r file; do
		[[ -f ${file%.c}.o ]] || { echo "sparse never saw $file"; return 1; }
	done < <(find "$1/drivers" -name '*.c')
}

# incremental FOLDER FACTS [sparse]: run_compiler on the driver, in a folder that is kept.
incremental() {
	local lock key

	mkdir -p "$1"
	exec {lock}>"$1.lock"
	flock "$lock"
	module_copy "$1"
	# Kbuild follows the sources, the headers and the compiler's options. It would miss a
	# new tool, new options for sparse, and a new header that hides another.
	key=$(hash_of "$KEYED_BASE" "${@:2}" "$(content "$1"/{Makefile,Kbuild})" \
		"$(find "$1"/{drivers,include} -name '*.h' | sort)")
	if step_done "$1" "$key"; then
		# An object from a run that did not pass would hide its warnings.
		find "$1" -name '*.o' -newer "$1/.done" -delete
	else
		rm -f "$1/.done"
		find "$1" -name '*.o' -delete
	fi
	rm -f "$1"/{*.ko,*.o,Module.symvers}
	run_compiler "$1" "${3-}"
	echo "$key" >"$1/.done"
}
