# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The driver's layers, as Documentation/architecture.rst draws them. Each function takes
# the driver's folder, and prints what is wrong.

# The folders whose public header each folder may include. module.c may include them all.
declare -gA BELOW=([pmu]='sample perfcore' [sample]='perfcore unit' [unit]=counters [hw]=fw
		  [perfcore]=shim [shim]=perfcore [counters]='' [fw]='')

# The members of struct perf_event that the kernel's own drivers use too.
PUBLIC_MEMBERS='attach_state|attr|count|cpu|destroy|event_caps|group_leader|hw|nr_siblings|parent'
PUBLIC_MEMBERS+='|pmu|pmu_private|sibling_list'
# The plain build needs these too.
PUBLIC_MEMBERS+='|overflow_handler|lost_samples|clock|ns|state|cgrp|prog|fasync|ctx'

includes_that_go_up() {
	local file header from to

	while IFS=: read -r file header; do
		from=$(basename "$(dirname "$file")") to=$(basename "$(dirname "$header")")
		[[ $header == *"$to/$to.h" && " ${BELOW[$from]-$to} " == *" $to "* ]] ||
			echo "$file may not include $header"
	done < <(grep -roP '^#include "\K[^"]*/[^"]*' --include='*.[ch]' "$1")
}

# The lower folders know nothing of perf, and only shim/ knows of the perf core's private state.
perf_out_of_place() {
	grep -rn 'perf_event' --include='*.[ch]' "$1"/{counters,fw,hw,unit}
	grep -rnP "(\bevent|(?<!>)\b(leader|member))->(?!($PUBLIC_MEMBERS)\b)|l2c_(cpu_context|time_of)" \
		--include='*.[ch]' --exclude-dir=shim "$1"
	true
}

# restricted_header HEADER: linux/perf_event.h, with the other members of struct perf_event and
# all members of the perf core's contexts marked as deprecated. The header itself may use them.
restricted_header() {
	echo '#pragma GCC system_header'
	PUBLIC=$PUBLIC_MEMBERS perl -pe '
		$public = $1 ? "" : $ENV{PUBLIC}, $inside = 1
			if /^struct perf_(?:event|(event_context|event_pmu_context|cpu\w*_context)) \{/;
		$inside = 0 if /^\};/;
		s/\b(?!(?:$public);)(\w+);/$1 __attribute__((deprecated));/ if $inside' "$1"
	echo '#undef pr_fmt'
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
