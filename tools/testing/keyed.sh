# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Skips a check that has passed before with the same inputs. Only passes are
# remembered, in $BUILD/passed; remove that folder to check everything again.
#
# The inputs are the command, the files that the caller names, and FACTS: any
# text, such as the versions of the tools. The calling script, its libraries
# and the variables that steer a compiler always count.

PASSED=$BUILD/passed
KEYED_SINCE=$(date +%s.%N)

hash_of() {
	printf '%s\0' "$@" | sha256sum | cut -c-32
}

# in_inputs PATH... -- FIND-TESTS...: a relative path starts at $TOP. What a
# build in the checkout leaves beside the sources is no input.
in_inputs() {
	local paths=()

	while [[ $1 != -- ]]; do
		paths+=("$1")
		shift
	done
	(cd "$TOP" && find -L "${paths[@]}" ! -name '*.o' ! -name '.*.cmd' "${@:2}")
}

# content PATH...: one hash over the names, modes and contents. A missing path is an error.
content() {
	in_inputs "$@" -- -type f -printf '%m %p\n' -exec sha256sum {} + |
		LC_ALL=C sort | sha256sum | cut -c-32
}

# versions PACKAGE...
versions() {
	dpkg-query -W "$@"
}

# fetched DIR...: these steps' results are too large to hash, and change only if they run again.
fetched() {
	stat -c '%n %y' "${@/%//.done}"
}

# The selected kernel, and the tools that build for it.
kernel_facts() {
	cat "$KERNEL_DIR/release"
	fetched "$KERNEL_DIR"
	compiler_facts
}

compiler_facts() {
	versions "${KERNEL_PACKAGES[@]}"
	"${CROSS_COMPILE}gcc" --version
	"${CROSS_COMPILE}ld" --version
}

# What boots a guest with the selected kernel: files, and facts.
# shellcheck disable=SC2034 # set for the scripts that include this
BOOT_SOURCES=(tools/vm tools/Makefile)

guest_facts() {
	kernel_facts
	fetched "$QEMU_TREE" "$USERLAND"
}

KEYED_BASE=$(
	content "$(readlink -f "$0")" tools/testing/{keyed.sh,ktap.sh,static} tools/vm/lib &&
	env | sed -nE '/^([A-Z_]*FLAGS|CC|CF|CHECK|LLVM|(CONFIG|KBUILD|DEB|[A-Z]*SAN)_\w*)=/p' | sort
)

# untouched PATH...: otherwise the check may not have read what was hashed.
untouched() {
	local newer

	newer=$(in_inputs "$@" -- -newerct "@$KEYED_SINCE") && [[ ! $newer ]]
}

# Bash ignores "set -e" in all that runs below an "if", "&&", "||" or "!". A
# check could then go on after a failure, and be remembered as a pass.
failures_count() {
	(set -e; false; true) &
	wait $! || return 0
	echo "a keyed check must not be part of a condition"
	exit 1
}

# keyed FACTS PATH... -- COMMAND...
keyed() {
	local facts=$1 paths=() sum stamp

	failures_count
	shift
	while [[ $1 != -- ]]; do
		paths+=("$1")
		shift
	done
	shift
	sum=$(content "${paths[@]}") || return
	stamp=$PASSED/$(hash_of "$KEYED_BASE" "$facts" "$sum" "$@")
	if [[ -e $stamp ]]; then
		echo "# ${*:1:2}: passed before with the same inputs"
		return
	fi
	(set -e; "$@") &
	wait $! || return
	mkdir -p "$PASSED"
	! untouched "${paths[@]}" || touch "$stamp"
}

# keyed_each FACTS BATCH COMMAND... -- FILE...: for a checker that looks at each
# file by itself. It gets the files that have not passed yet, BATCH at a time,
# and batches run in parallel. If the checker reads further files, $also_reads
# names a function that prints those for a file. Files have their full names.
keyed_each() {
	local facts=$1 batch=$2 command=() stale=() pids=() sums sum file book i status=0
	local -A known line reads

	failures_count
	shift 2
	while [[ $1 != -- ]]; do
		command+=("$1")
		shift
	done
	shift
	(($#)) || { echo "no files for ${command[0]}"; return 1; }

	mkdir -p "$PASSED"
	book=$PASSED/$(hash_of "$KEYED_BASE" "$facts" "${command[@]}").files
	touch "$book"
	while read -r sum; do
		known[$sum]=yes
	done <"$book"
	sums=$(sha256sum "$@") || return
	while read -r sum file; do
		reads[$file]=$file
		if [[ ${also_reads-} ]]; then
			reads[$file]+=$'\n'$("$also_reads" "$file") || return
			sum=$(with_reads content "$file") || return
		fi
		line[$file]="$sum $file"
		[[ ${known[${line[$file]}]-} ]] || stale+=("$file")
	done <<<"$sums"
	((${#stale[@]} == $#)) ||
		echo "# ${command[0]}: $(($# - ${#stale[@]})) of $# files passed before with the same inputs"

	for ((i = 0; i < ${#stale[@]}; i += batch)); do
		while (($(jobs -rp | wc -l) >= JOBS)); do
			sleep 0.05
		done
		check_batch "${stale[@]:i:batch}" &
		pids+=($!)
	done
	for i in "${pids[@]}"; do
		wait "$i" || status=1
	done
	return $status
}

# with_reads COMMAND FILE...: part of keyed_each. COMMAND gets all that is read for the files.
with_reads() {
	local file paths

	mapfile -t paths < <(for file in "${@:2}"; do echo "${reads[$file]}"; done | grep .)
	"$1" "${paths[@]}"
}

# check_batch FILE...: part of keyed_each.
check_batch() {
	local file

	(set -e; "${command[@]}" "$@") &
	wait $! || return
	with_reads untouched "$@" || return 0
	for file; do
		echo "${line[$file]}" >>"$book"
	done
}
