#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The module's line coverage, over the last results of the debug kernel's jobs, and each
# line that did not run. Documentation/testing.rst explains those.
# bats file_tags=full,last

load common

LEAST_PERCENT=95
kernel_select debug

# annotate ARCHIVE: the sources, with what one guest ran of them.
annotate() {
	rm -rf data
	mkdir data
	(cd "$MODULE_DIR/drivers/perf/l2cache" && find . -name '*.gcno' | cpio --quiet -pd "$OLDPWD/data")
	tar -xf "$1" -C data
	find data -name '*.gcda' -exec "${CROSS_COMPILE}gcov" --stdout {} +
}

@test "coverage" {
	local archive

	for archive in "$BUILD"/results/*.tar; do
		[[ ! -s $archive ]] || annotate "$archive"
	done >annotated
	awk -F: -v least=$LEAST_PERCENT '
		$3 == "Source" { file = $4; ours = sub(/.*\/drivers\/perf\/l2cache\//, "", file) }
		ours && $1 ~ /^ *([0-9]+\*?|#####)$/ {
			line = file ":" $2 + 0
			ran[line] += $1 !~ /#/
			sub(/^[^:]*:[^:]*:[ \t]*/, "")
			text[line] = $0
		}
		END {
			order = "sort -V"
			for (line in ran) {
				lines++
				if (ran[line])
					covered++
				else
					print "# " line ": " text[line] | order
			}
			close(order)
			printf "# %d of %d lines ran\n", covered, lines
			exit !lines || 100 * covered < least * lines
		}' annotated | remark
}
