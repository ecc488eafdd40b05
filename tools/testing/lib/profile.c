// SPDX-License-Identifier: GPL-2.0-only
/* Telling the model which of the kernel's instructions to count. */
#include <regex.h>

#include "l2test.h"

/* Every function whose line of /proc/kallsyms matches, up to the next symbol. */
void profile(const char *pattern)
{
	FILE *symbols = popen("grep -i ' t ' /proc/kallsyms | sort", "r");
	uint64_t start = 0, last = 0, address;
	char line[512];
	regex_t regex;

	CHECK(symbols && !regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB | REG_NEWLINE));
	while (fgets(line, sizeof(line), symbols)) {
		address = strtoull(line, NULL, 16);
		if (!regexec(&regex, line, 0, NULL, 0)) {
			start = start ?: address;
			last = address;
		} else if (start) {
			port_at(PORT_PROFILE, address - start < 1 << 20 ? address - start :
					      last + 4096 - start, start);
			start = 0;
		}
	}
	if (start)
		port_at(PORT_PROFILE, last + 4096 - start, start);
	CHECK(last);
	pclose(symbols);
}
