#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The linters and type checkers. Each also has to catch a planted error, since most of these
# tools can pass without having checked anything.
# bats file_tags=remembered

load common
load checkers

# Iterators use their variable twice, and shims for old kernels drop their arguments.
KERNEL_IGNORE=MACRO_ARG_REUSE,MACRO_ARG_UNUSED
# Advice to use what only the kernel has.
USER_IGNORE=$KERNEL_IGNORE,PREFER_KERNEL_TYPES,PREFER_DEFINED_ATTRIBUTE_MACRO,BIT_MACRO
USER_IGNORE+=,SPLIT_STRING,STRCPY,STRNCPY,ARRAY_SIZE,CAMELCASE

setup_file() {
	need_checkers
}

# files FOLDER... [FIND-TESTS]: with their full names.
files() {
	(cd "$TOP" && find "$@" -type f ! -name '*.o' ! -name '.*.cmd' -printf "$TOP/%p\n")
}

kernel_c() {
	files drivers include tools/testing/{kernel,xen} -name '*.[ch]'
}

user_c() {
	files tools -name '*.[ch]' ! -path 'tools/testing/kernel/*' ! -path 'tools/testing/xen/*'
}

scripts() {
	files tools .ci | xargs grep -lE '^(#!/bin/(ba)?sh|#!/usr/bin/env bats|# shellcheck shell=)'
}

python_files() {
	files tools | xargs grep -l '^#!/usr/bin/env python3'
	files tools -name '*.py'
}

# if_changed STAMP BATCH COMMAND...: of the files on standard input, COMMAND gets those that
# have changed since it last passed. It gets BATCH at a time, and the batches run in parallel.
if_changed() {
	make -sC "$BATS_TEST_DIRNAME" L2VM_BUILD="$BUILD" changed STAMP="$1" FILES="$(xargs)" |
		xargs -r -n "$2" -P "$JOBS" bash -o pipefail -c '"$@"' bash "${@:3}"
	mv "$BUILD/passed/$1.started" "$BUILD/passed/$1"
}

@test "checkpatch" {
	kernel_c | if_changed checkpatch-kernel 8 run_checkpatch "$KERNEL_IGNORE"
	user_c | if_changed checkpatch-user 8 run_checkpatch "$USER_IGNORE"
	plant planted.c 'int f(int a)\n{\n\treturn a+1;\n}'
	fails_with CHECK:SPACING run_checkpatch "$USER_IGNORE" planted.c
}

@test "kernel_doc" {
	kernel_c | if_changed kernel-doc 16 run_kernel_doc
	plant planted.h '/**\n * f() - planted\n */\nint f(int a);'
	fails_with "'a' not described" run_kernel_doc planted.h
}

@test "coccinelle" {
	files drivers include -name '*.[ch]' | if_changed coccinelle 999 run_coccinelle
	plant planted.c 'void f(int *p)\n{\n\tif (p)\n\t\tkfree(p);\n}'
	only_rule=ifnullfree fails_with 'NULL check before' run_coccinelle "$PWD/planted.c"
}

@test "shell" {
	scripts | if_changed shellcheck 4 run_shellcheck
	# shellcheck disable=SC2016 # the planted error
	printf '#!/bin/sh\nrm $1\n' >planted.sh
	fails_with SC2086 run_shellcheck "$PWD/planted.sh"
}

@test "ruff" {
	python_files | xargs "$RUFF" check --no-cache --config "$TOP/tools/testing/ruff.toml"
	echo 'import os' >planted.py
	fails_with F401 "$RUFF" check --no-cache --config "$TOP/tools/testing/ruff.toml" planted.py
}

@test "mypy" {
	local mypy=(mypy --strict --scripts-are-modules --cache-dir "$BUILD/mypy")

	python_files | xargs "${mypy[@]}"
	echo 'n: int = "one"' >planted.py
	fails_with 'Incompatible types' "${mypy[@]}" planted.py
}

# checkpatch validates no licence tag outside a kernel tree.
untagged() {
	local file

	for file; do
		head -n 2 "$file" | grep -qE 'SPDX-License-Identifier: GPL-2.0-only( |$)' ||
			echo "$file has no GPL-2.0-only tag"
	done
}

@test "licences" {
	local all

	mapfile -t all < <(kernel_c; user_c; scripts; python_files)
	silent untagged "${all[@]}"
	echo '// SPDX-License-Identifier: MIT' >planted.c
	fails_with 'no GPL' silent untagged planted.c
}
