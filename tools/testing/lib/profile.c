// SPDX-License-Identifier: GPL-2.0-only
/* Telling the model which of the kernel's instructions to count. */
#include "l2test.h"

#define MAX_SYMBOLS	(1 << 18)

struct symbol {
	uint64_t address;
	bool wanted, leaf;
};

/* Compilers hand work to these unasked, so they count when a wanted function calls them. */
static const char *const leaves[] = { "memcpy\n", "memset\n", "memcmp\n" };

static int by_address(const void *a, const void *b)
{
	const struct symbol *x = a, *y = b;

	return x->address < y->address ? -1 : x->address > y->address;
}

/* The functions of /proc/kallsyms, in order. A regular expression would take seconds. */
static int read_symbols(struct symbol *symbols, const char *const *texts)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	char line[512], *type;
	int n = 0;

	CHECK(file && symbols);
	while (fgets(line, sizeof(line), file)) {
		struct symbol symbol = { strtoull(line, &type, 16) };

		if (type[1] != 't' && type[1] != 'T')
			continue;
		for (const char *const *text = texts; *text; text++)
			symbol.wanted |= !!strstr(type, *text);
		for (int i = 0; i < ARRAY_SIZE(leaves); i++)
			symbol.leaf |= !strcmp(type + 3, leaves[i]);
		CHECK(n < MAX_SYMBOLS);
		symbols[n++] = symbol;
	}
	fclose(file);
	qsort(symbols, n, sizeof(*symbols), by_address);
	return n;
}

/* Every function whose line of /proc/kallsyms has one of @texts, up to the next symbol. */
void profile(const char *const *texts)
{
	struct symbol *symbols = calloc(MAX_SYMBOLS, sizeof(*symbols));
	int n = read_symbols(symbols, texts);
	uint64_t start = 0, last = 0;

	for (const struct symbol *s = symbols; s < symbols + n; s++) {
		if (s->leaf) {
			const struct symbol *next = s;

			while (next->address == s->address)
				next++;
			port_at(PORT_PROFILE_LEAF, next->address - s->address, s->address);
		}
		if (s->wanted) {
			start = start ?: s->address;
			last = s->address;
		} else if (start) {
			port_at(PORT_PROFILE, s->address - start < 1 << 20 ? s->address - start :
					      last + 4096 - start, start);
			start = 0;
		}
	}
	if (start)
		port_at(PORT_PROFILE, last + 4096 - start, start);
	CHECK(last);
	free(symbols);
}

/* All of our module. This is quicker than a search of the symbols. */
void profile_module(void)
{
	const char *line = sh("grep ^l2cache_pmu /proc/modules");
	uint64_t size, address;

	if (sscanf(line, "%*s %lu %*s %*s %*s %lx", &size, &address) != 2)
		fail_at(__FILE__, __LINE__, "no size and address in: %s", line);
	port_at(PORT_PROFILE, size, address);
}
