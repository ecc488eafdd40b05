// SPDX-License-Identifier: GPL-2.0-only
/* The contended cache lines, for people or as JSON. */
#include "sink/sink.h"

#define MOST_ROWS	6
#define INDENT		3

static const struct {
	const char *name, *advice;
} cures[] = {
	[PAD] = { "pad", "Pad it: give each thread's part a line of its own, with alignas(64)." },
	[SPLIT] = { "split", "Split it: move the data that is written to a line of its own, with "
			     "alignas(64)." },
	[SHARD] = { "shard", "Shard it: give each thread a copy of its own, and combine the copies "
			     "less often. Padding will not help." },
};

static uint64_t address_of(const struct cache_line *line)
{
	return (*line->touches)->address - (*line->touches)->offset;
}

static bool same_text(const char *a, const char *b)
{
	return !strcmp(a ?: "", b ?: "");
}

/* One statement, such as an increment, has a load and a store, and people want one row for it. */
static bool same_row(const struct touch *a, const struct touch *b)
{
	return a->tid == b->tid && a->offset == b->offset && a->access.width == b->access.width &&
	       same_text(a->source, b->source) && same_text(a->function, b->function);
}

static void add_row(struct grid *grid, const struct touch *t, long reads, long writes, bool named)
{
	char *place = t->source ? format("%s", t->source) :
		      t->function ? format("%s()", t->function) : format("0x%" PRIx64, t->ip);
	char *data = t->variable ? format("%s+%" PRIu64, t->variable, t->in_variable) : format("-");

	shorten_names(&place, 1, 22);
	shorten_names(&data, 1, 18);
	grid_cell(grid, format("%*s%d", INDENT, "", t->tid));
	grid_cell(grid, format("%d-%d", t->offset, t->offset + t->access.width - 1));
	grid_cell(grid, format("%ld", reads));
	grid_cell(grid, format("%ld", writes));
	if (named)
		grid_cell(grid, data);
	else
		free(data);
	grid_cell(grid, place);
}

static void print_touches(FILE *out, const struct cache_line *line, int width)
{
	bool *done = must(calloc(line->nr_touches, sizeof(*done)));
	bool named = (*line->touches)->variable;
	struct grid grid = { width };
	int rows = 0, left = line->nr_touches;

	grid_title(&grid, format("%*sthread", INDENT, ""), false);
	grid_title(&grid, format("bytes"), true);
	grid_title(&grid, format("reads"), true);
	grid_title(&grid, format("writes"), true);
	if (named)
		grid_title(&grid, format("data"), false);
	grid_title(&grid, format("code"), false);
	for (int i = 0; i < line->nr_touches && rows < MOST_ROWS; i++) {
		long counts[2] = {};

		if (done[i])
			continue;
		for (int j = i; j < line->nr_touches; j++) {
			if (!same_row(line->touches[i], line->touches[j]))
				continue;
			counts[line->touches[j]->access.writes] += line->touches[j]->samples;
			done[j] = true;
			left--;
		}
		add_row(&grid, line->touches[i], counts[0], counts[1], named);
		rows++;
	}
	grid_print(&grid, out);
	if (left)
		fprintf(out, "%*s--json has the %d rarer accesses too.\n", INDENT, "", left);
	free(done);
}

static void say(FILE *out, int width, int indent, char *allocated)
{
	char *text = format("%*s%s", indent, "", allocated);

	put_wrapped(out, text, INDENT, width);
	free(text);
	free(allocated);
}

static char *cost_of(const struct cache_line *line)
{
	if (line->peer_loads)
		return format("A peer answered %ld of its %ld sampled loads, in %" PRIu64
			      " cycles on average.", line->peer_loads, line->loads,
			      line->peer_cycles / line->peer_loads);
	if (line->slow_loads)
		return format("%ld of its %ld sampled loads missed the L1, and took %" PRIu64
			      " cycles on average. perf does not say whether a peer answered.",
			      line->slow_loads, line->loads, line->slow_cycles / line->slow_loads);
	return format("It changed hands %ld times in %ld samples, but no load was seen to wait for "
		      "it.",
		      line->handovers, line->samples);
}

static void print_line(FILE *out, const struct cache_line *line, int place, int width)
{
	const char *variable = (*line->touches)->variable;
	char *name = variable ? format("%s", variable) :
		     format("%s+0x%" PRIx64, line->mapping ?: "[unknown]", line->in_mapping);

	fputc('\n', out);
	say(out, width, 0, format("%d. %s sharing of %s by %d threads, at 0x%" PRIx64, place,
				  line->is_true_sharing ? "True" : "False", name, line->nr_threads,
				  address_of(line)));
	say(out, width, INDENT, cost_of(line));
	print_touches(out, line, width);
	if (!line->nr_writers)
		say(out, width, INDENT, format("The recording has no write to it, so the writers "
					       "are inferred."));
	say(out, width, INDENT, format("%s", cures[line->cure].advice));
	free(name);
}

static json_t *mean_or_null(uint64_t sum, long n)
{
	return n ? json_real((double)sum / n) : json_null();
}

static json_t *encode_line(const struct contention *c, const struct cache_line *line)
{
	json_t *accesses = must(json_array());

	for (int i = 0; i < line->nr_touches; i++) {
		const struct touch *t = line->touches[i];

		json_array_append_new(accesses,
				      json_pack("{si,ss,si,si,sb,sI,ss?,ss?,ss?}",
						"thread", t->tid, "command", t->thread,
						"offset", t->offset, "size", t->access.width,
						"writes", t->access.writes,
						"samples", (json_int_t)t->samples,
						"variable", t->variable,
						"function", t->function, "line", t->source));
	}
	return json_pack("{so,ss?,ss,ss,ss?,sI,si,sI,sI,sI,so,so,sI,so,so}",
			 "address", json_sprintf("0x%" PRIx64, address_of(line)),
			 "variable", (*line->touches)->variable,
			 "kind", line->is_true_sharing ? "true" : "false",
			 "advice", cures[line->cure].name, "mapping", line->mapping,
			 "mapping_offset", (json_int_t)line->in_mapping,
			 "threads", line->nr_threads, "samples", (json_int_t)line->samples,
			 "handovers", (json_int_t)line->handovers,
			 "loads", (json_int_t)line->loads,
			 "peer_loads", c->peer_loads ? json_integer(line->peer_loads) : json_null(),
			 "peer_cycles", mean_or_null(line->peer_cycles, line->peer_loads),
			 "slow_loads", (json_int_t)line->slow_loads,
			 "slow_cycles", mean_or_null(line->slow_cycles, line->slow_loads),
			 "accesses", accesses);
}

void print_contention(FILE *out, const struct contention *c, const char *target, int most,
		      enum style style)
{
	int width = terminal_width(fileno(out)), shown = most ? MIN(most, c->n) : c->n;
	char *doubt = contention_doubt(c);

	if (style == JSON) {
		for (int i = 0; i < shown; i++)
			put_json_line(out, encode_line(c, c->lines[i]), 6);
		if (doubt)
			note("cannot tell%s: %s", c->n ? " whether there are more" : "", doubt);
		free(doubt);
		return;
	}
	say(out, width, 0, format("%ld samples of loads and stores from %d thread%s, in %s only.",
				  c->samples, c->threads, c->threads == 1 ? "" : "s", target));
	for (int i = 0; i < shown; i++)
		print_line(out, c->lines[i], i + 1, width);
	if (shown < c->n)
		fprintf(out, "\n%d more lines are contended; --top shows more.\n", c->n - shown);
	if (doubt)
		say(out, width, 0,
		    format("%s: %s.", c->n ? "There may be more" : "Cannot tell", doubt));
	else if (!c->n)
		fputs("None of them shows a cache line that threads fight over.\n", out);
	free(doubt);
}
