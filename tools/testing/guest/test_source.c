// SPDX-License-Identifier: GPL-2.0-only
/* Data sources, as perf prints them. */
#include "l2test.h"

static char *source_of(const char *terms, int event)
{
	sh(RECORD "-d -c 50000 -a -e %s/%s/ -- l2work loop %d %d 300000",
	   A->name, terms, event, sibling(A));
	return sh(SCRIPT "-F data_src | sort -u");
}

TEST(source, unknown_by_default, FALKOR | RECORDS, KERNEL)
{
	char *source = source_of(str("event=%d", code(0)), code(0));

	HAS(source, "OP N/A");
	HAS(source, "LVL N/A");
	HAS(source, "SNP N/A");
}

TEST(source, from_the_table, FALKOR | RECORDS, NEITHER)
{
	HAS(source_of("ldrex", 0x420), "OP LOAD|LVL L2");
	HAS(source_of("strex", 0x421), "OP STORE|LVL L2");
	HAS(source_of("clrex", 0x422), "OP N/A|LVL N/A");
}

TEST(source, snoops_are_peer, SM6115 | RECORDS, FAMILY)
{
	char *source = source_of("snoop_read", 3);

	HAS(source, "OP LOAD|LVL N/A");
	HAS(source, "SNP Peer");
}

TEST(source, from_the_user, RECORDS, KERNEL)
{
	char *source = source_of(str("event=%d,source=0x1131", code(0)), code(0));

	HAS(source, "OP LOAD|LVL L3 hit|SNP Peer");
	source = sh(REPORT "--mem-mode --stdio -q -s mem,snoop");
	HAS(source, "100.00%");
	HAS(source, "L3 hit");
	HAS(source, "Peer");
}
