// SPDX-License-Identifier: GPL-2.0-only
/* property NAME SEED: random input for the parsers and the packer. */
#include <assert.h>
#include <ctype.h>
#include <regex.h>

#include "catalog/entry.h"
#include "plan/plan.h"

#define ROUNDS		3000
#define PICK(array)	((array)[below(ARRAY_SIZE(array))])

static struct families families;

static int below(int n)
{
	return random() % n;
}

/* Overwrites, removes or repeats a few bytes; returns the new size. */
static size_t mutate(char *text, size_t size, size_t room)
{
	static const char telling[] = "[]{}\",:\\()-+*/#0x9e .\n\033\xc2\xff";

	for (int n = 1 + below(3); n && size > 1; n--) {
		size_t at = below(size), length = 1 + below(size - at < 9 ? size - at : 9);
		int how = below(3);

		if (!how) {
			text[at] = below(4) ? PICK(telling) : below(256);
		} else if (how == 1) {
			size -= length;
			memmove(text + at, text + at + length, size - at);
		} else if (size + length < room) {
			memmove(text + at + length, text + at, size - at);
			size += length;
		}
	}
	text[size] = '\0';
	return size;
}

static void numbers(void)
{
	static const char *const forms[] = { "%" PRIu64, "0x%" PRIx64, " 0X%" PRIX64 " ",
					     "00%" PRIu64 };
	uint64_t wanted = ((uint64_t)random() << 33 ^ random()) >> below(64), got;
	int first = below(50), last = first + below(9), single = below(70);
	static struct ranges ranges;
	double seconds;
	char text[99];

	sprintf(text, PICK(forms), wanted);
	assert(!parse_number(text, wanted, &got) && got == wanted);
	assert(!wanted || parse_number(text, wanted - 1, &got));

	sprintf(text, "%d,0x%x-%d", single, first, last);
	ranges.n = 0;
	assert(!parse_ranges(text, 99, &ranges));
	for (int i = 0; i < 99; i++)
		assert(in_ranges(&ranges, i) == (i == single || (i >= first && i <= last)));
	mutate(text, strlen(text), sizeof(text));
	assert(parse_ranges(text, 99, &ranges) || !in_ranges(&ranges, 100));
	assert(parse_seconds(text, &seconds) || (seconds > 0 && seconds <= 86400));
}

/* Every name stands for 7. Returns false if @text is no expression. */
static bool evaluate(const char *text, real_t *value)
{
	struct expr *e = expr_parse(text);
	real_t sevens[4096];

	if (!e)
		return false;
	for (int i = 0; i < e->nr_names; i++)
		sevens[i] = 7;
	*value = expr_eval(e, sevens);
	expr_free(e);
	return true;
}

/* Writes an expression with only the parentheses that it needs. */
static real_t write_expr(FILE *out, int depth, int precedence)
{
	int op = depth ? below(4) : -1, n = below(9), own = op / 2;
	real_t a, b;

	if (op < 0) {
		fprintf(out, n == 7 ? "a\\-b" : " %d", n);
		return n;
	}
	fputs(own < precedence ? "(" : "", out);
	a = write_expr(out, below(depth), own);
	fputc("+-*/"[op], out);
	b = write_expr(out, below(depth), own + 1);
	fputs(own < precedence ? ")" : "", out);
	return op == 0 ? a + b : op == 1 ? a - b : op == 2 ? a * b : b ? a / b : NAN;
}

static void expressions(void)
{
	char text[4096];
	FILE *out = fmemopen(text, sizeof(text), "w");
	real_t wanted = write_expr(out, 6, 0), got;

	fclose(out);
	assert(evaluate(text, &got));
	assert(got == wanted || (isnan(got) && isnan(wanted)));
	mutate(text, strlen(text), sizeof(text));
	assert(!evaluate(text, &got) || !isinf(got));
}

static int add_list(struct catalog *c, const char *bytes, size_t size)
{
	return catalog_add(c, &(struct list){ CLUSTER_LIST, "f", bytes, size }, "abc") ?:
	       catalog_link(c);
}

static void lists(void)
{
	static const char *const ends[] = { "\n", "\r\n", "" };
	static const char *const forms[] = { "%d", "\"%d\"", "\"0x%x\"", "\"0X%X\"" };
	char text[4096], *at = text, *exact;
	int n = 1 + below(5), base = below(0xff00);
	bool upper = below(2);
	struct catalog c = {};
	size_t size;

	at += sprintf(at, "%s[", PICK(ends));
	for (int i = 0; i < n; i++) {
		at += sprintf(at, "{\"EventName\": \"e%d\", \"Compat\":\"a.*\",\"EventCode\":", i);
		at += sprintf(at, PICK(forms), base + i);
		at += sprintf(at, ", \"BriefDescription\": \"[{,\"},%s", PICK(ends));
	}
	sprintf(at, "{\"MetricName\": \"m\", \"MetricExpr\": \"e0 / 2\", \"ScaleUnit\": \"1%%\"}]");
	for (at = text; upper && *at; at++)
		*at = toupper((unsigned char)*at);

	assert(!add_list(&c, text, strlen(text)));
	assert(c.n == n + 1);
	for (int i = 0; i < n; i++)
		assert(c.entries[i].code == (uint64_t)base + i && *c.entries[i].name == 'e');

	/* Without a terminator, so that ASan sees a read past the end. */
	size = mutate(text, strlen(text), sizeof(text));
	exact = memcpy(malloc(size + !size), text, size);
	if (add_list(&c, exact, size))
		assert(!strncmp(last_error(), "f:", 2) && isdigit(last_error()[2]));
	free(exact);
	catalog_free(&c);
}

static void write_pattern(FILE *out, int depth)
{
	static const char *const atoms[] = { "a", "B", "-", ".", "[ab]", "[^a]", "[[:alpha:]]" };

	for (int n = 1 + below(3); n; n--) {
		if (depth && !below(3)) {
			fputc('(', out);
			write_pattern(out, depth - 1);
			fputc(')', out);
		} else {
			fputs(PICK(atoms), out);
		}
		while (!below(3))
			fputc("*+?"[below(3)], out);
		fputs(n > 1 && !below(4) ? "|" : "", out);
	}
}

/* A Compat pattern means what POSIX says, as the C library understands it. */
static void patterns(void)
{
	char pattern[1024], identifier[6] = {};
	FILE *out = fmemopen(pattern, sizeof(pattern), "w");
	regmatch_t match;
	regex_t posix;

	fputs(below(4) ? "" : "^", out);
	write_pattern(out, 1);
	fputs(below(4) ? "" : "$", out);
	fclose(out);
	for (int i = below(5); i >= 0; i--)
		identifier[i] = "ab-"[below(3)];
	if (strlen(pattern) > 40)
		return;
	assert(!regcomp(&posix, pattern, REG_EXTENDED | REG_ICASE));
	assert(compatible(pattern, identifier) == (!regexec(&posix, identifier, 1, &match, 0) &&
						   !match.rm_so && !identifier[match.rm_eo]));
	regfree(&posix);
}

static void text(void)
{
	char text[64] = "=1,\"\xc2\x9b\xe2\x82\xac\\\n", field[200];
	FILE *out = fmemopen(field, sizeof(field), "w");

	mutate(text, strlen(text), sizeof(text));
	put_csv(out, text);
	fputc('\0', out);
	fclose(out);
	assert(!*text || !strchr("=+-@", field[*field == '"']));
	assert(*field == '"' || !strpbrk(field, ",\"\n"));
	for (const char *c = printable(text); *c; c++)
		assert(!iscntrl((unsigned char)*c) && strncmp(c, "\xc2\x9b", 2));
}

static bool fits(const struct family *f, int counters, const struct event *e, int n,
		 const int *group)
{
	int used[8] = {};

	for (int i = 0; i < n; i++) {
		bool shares = e[i].config == f->cycles || f->fixed_counters;

		for (int j = 0; j < i; j++) {
			if (group[j] == group[i] && events_conflict(f, &e[i], &e[j]))
				return false;
			shares |= group[j] == group[i] && e[i].config == e[j].config;
		}
		if (!shares && ++used[group[i]] > counters)
			return false;
	}
	return true;
}

/* The packing fits, and no way of using one group fewer does. */
static void packing(void)
{
	const struct family *f = &families.all[below(families.n)];
	int n = 1 + below(6), counters = 1 + below(4), group[6], nr_groups;
	struct event e[6] = {};

	for (int i = 0; i < n; i++) {
		e[i].config = below(8) ? 0x100 + 16 * below(3) + below(3) : (int)f->cycles;
		if (f->fixed_counters)
			e[i] = (struct event){ 6 + below(3), below(3) };
	}
	nr_groups = pack(f, counters, true, e, n, group);
	for (int i = 0; i < n; i++)
		assert(group[i] >= 0 && group[i] < nr_groups);
	assert(fits(f, counters, e, n, group));

	for (int way = 0; way < pow(nr_groups - 1, n); way++) {
		for (int i = 0, rest = way; i < n; i++, rest /= nr_groups - 1)
			group[i] = rest % (nr_groups - 1);
		assert(!fits(f, counters, e, n, group));
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*check)(void);
	} properties[] = {
		{ "numbers", numbers }, { "expressions", expressions }, { "lists", lists },
		{ "text", text }, { "packing", packing }, { "patterns", patterns },
	};

	families = families_load();
	for (int i = 0; argc == 3 && i < ARRAY_SIZE(properties); i++) {
		if (strcmp(argv[1], properties[i].name))
			continue;
		srandom(atoi(argv[2]));
		for (int round = 0; round < ROUNDS; round++)
			properties[i].check();
		return 0;
	}
	die("usage: property NAME SEED");
}
