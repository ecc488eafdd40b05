#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The demos' figures must bear out their words.
# bats file_tags=full,alone

load common

count() {
	awk -v name="$1" '$2 == name { print $1 }' out
}

# perf's counts are exact, also when nested, and the samples add up to the same number.
# The cache slows the service only beside the indexer, which leads "top" and "profile".
# The fix helps.
@test "dsu" {
	local page=$BUILD/demo.html

	rm -f "$page"
	make -sC "$TOP" demo | tee out
	same "$(count l2cache_0/event=0xc0/ | xargs)" "100000 100000 100000"
	same "$(count l2cache_1/event=0xc0/)" 0
	same "$(awk '$3 == "l2cache_0/event=0xc0/:" { n += $2 } END { print n }' out)" 100000
	same "$(sed -n 's/^1\. Is the cache the problem? \([A-Za-z]*\).*/\1/p' out | xargs)" "No Yes"
	grep -A2 'Probably a neighbour' out | grep -q '% indexer (pid'
	grep -A1 '(total' out | grep -q ' indexer$'
	grep -Eq '^ +(9[0-9]|100)\.[0-9]+% +indexer +\[\.\] rebuild_postings' out
	grep -Eq '^ +B .* -([5-9][0-9]|100)\.[0-9]% .* less$' out
	sed -n '/^\$ l2stat report -c/,$p' out | grep -A1 '(total' | grep -q ' indexer$'
	grep -q '"indexer (pid' "$page"
}

@test "centriq" {
	make -sC "$TOP" demo-centriq | tee out
	# Each of 300,000 requests of a worker has 65 atomic operations.
	(($(count l2cache_1/strex/) >= 2 * 300000 * 65))
	(($(count l2cache_1/strex/) > 20 * $(count l2cache_2/strex/)))
	grep -Eq '^ +(9[0-9]|100)\.[0-9]+% +l2demo +\[\.\] update_statistics' out
	(($(count server) >= 300000 * 65 && $(count server) > 20 * $(count batch)))
}
