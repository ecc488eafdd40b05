# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The driver's layers, as Documentation/architecture.rst draws them. Each function takes
# the driver's folder, and prints what is wrong.

# The folders whose public header each folder may include. module.c may include them all.
declare -gA BELOW=([pmu]='sample shim' [sample]='shim unit' [unit]=bank [hw]=fw [shim]='' [bank]=''
		  [fw]='')

# The members of struct perf_event that the kernel's own drivers use too.
PUBLIC_MEMBERS='attach_state|attr|count|cpu|destroy|event_caps|group_leader|hw|nr_siblings|parent'
PUBLIC_MEMBERS+='|pmu|pmu_private'

includes_that_go_up() {
	local file header from to

	while IFS=: read -r file header; do
		from=$(basename "$(dirname "$file")") to=$(basename "$(dirname "$header")")
		[[ $header == *"$to/$to.h" && " ${BELOW[$from]-$to} " == *" $to "* ]] ||
			echo "$file may not include $header"
	done < <(grep -roP '^#include "\K[^"]*/[^"]*' --include='*.[ch]' "$1")
}

# Only shim/, sample/ and pmu/ know of perf, and only shim/ of the perf core's private state.
perf_out_of_place() {
	grep -rn 'perf_event' --include='*.[ch]' "$1"/{bank,fw,hw,unit}
	grep -rnP "(\bevent|(?<!>)\b(leader|member))->(?!($PUBLIC_MEMBERS)\b)|l2c_(cpu_context|time_of)" \
		--include='*.[ch]' --exclude-dir=shim "$1"
	true
}

words_out_of_place() {
	grep -rniF "$(vendor_words)" --include='*.[ch]' --exclude-dir=hw "$1"
	grep -rniE 'qemu|l2vm' --include='*.[ch]' "$1"
	true
}

# Between files, too, calls go one way. The folder must have been built.
calls_in_a_circle() {
	find "$1" -name '*.o' -exec "${CROSS_COMPILE}nm" -A {} + | awk '
		{ sub(/:.*/, "", $1) }
		$2 == "T" { home[$3] = $1 }
		$2 == "U" { calls[$1 " " $3] }
		END { for (c in calls) { split(c, part); if (part[2] in home) print part[1], home[part[2]] } }' |
		tsort >order
	[[ -s order ]] || echo "no calls were found"
}
