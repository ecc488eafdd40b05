// SPDX-License-Identifier: GPL-2.0-only
/* Who shares a contended line, what the data is called, and whether they use the same bytes. */
#include "code/code.h"

/* The samples of all threads on something, and those of the thread that has most. */
struct usage {
	double all, most, own;
	bool written;
};

static void add_touch(void *touch, void *cache_line)
{
	struct cache_line *line = cache_line;

	*APPEND(line->touches, line->nr_touches) = touch;
}

static void end_thread(struct usage *u)
{
	u->all += u->own;
	u->most = fmax(u->most, u->own);
	u->own = 0;
}

/*
 * Take the samples that are not of a line's main user. The sharing is true if at least half of
 * those are on written bytes that several threads use. So a thread that reads all the counters
 * once at the end does not make false sharing look true. The touches come thread by thread.
 */
static bool find_kind(struct cache_line *line)
{
	struct usage bytes[LINE_SIZE] = {}, whole = {};
	double on_written = 0, on_any = 0;
	bool writer = false;

	for (int i = 0; i < line->nr_touches; i++) {
		const struct touch *t = line->touches[i];

		for (int at = t->offset; at < t->offset + t->access.width; at++) {
			bytes[at].own += (double)t->samples / t->access.width;
			bytes[at].written |= t->access.writes;
		}
		whole.own += t->samples;
		writer |= t->access.writes;
		if (i + 1 < line->nr_touches && line->touches[i + 1]->tid == t->tid)
			continue;
		for (int at = 0; at < LINE_SIZE; at++)
			end_thread(&bytes[at]);
		end_thread(&whole);
		line->nr_threads++;
		line->nr_writers += writer;
		writer = false;
	}
	for (const struct usage *b = bytes; b < bytes + LINE_SIZE; b++) {
		on_any += b->all - b->most;
		on_written += b->written ? b->all - b->most : 0;
	}
	line->is_true_sharing = 2 * on_written >= whole.all - whole.most;
	/* If no write was seen, the bytes that several threads read may be the written ones. */
	return line->nr_threads > 1 && (line->nr_writers || 2 * on_any < whole.all - whole.most);
}

static void name_touch(struct touch *t, struct spaces *s)
{
	struct place code = spaces_locate(s, t->space, t->ip);
	struct place data = spaces_locate(s, t->space, t->address);
	uint64_t start = 0;

	t->thread = spaces_thread_name(s, t->tid);
	if (code.image) {
		t->function = image_symbol(code.image, code.address, &start);
		t->source = image_line(code.image, code.address);
	}
	t->variable = data.image ? image_symbol(data.image, data.address, &start) : NULL;
	t->in_variable = data.address - start;
	t->function = t->function ? printable(must(strdup(t->function))) : NULL;
	t->variable = t->variable ? printable(must(strdup(t->variable))) : NULL;
}

static void name_mapping(struct cache_line *line)
{
	const struct touch *t = *line->touches;
	const struct mapping *m = space_find(t->space, t->address);
	bool anonymous = m && !strcmp(m->file->path, "//anon");

	if (!m)
		return;
	line->mapping = printable(must(strdup(anonymous ? "[anon]" : m->file->path)));
	line->in_mapping =
		t->address - t->offset - m->start + (*line->mapping == '/' ? m->offset : 0);
}

static int busiest_first(const void *a, const void *b)
{
	const struct touch *x = *(struct touch *const *)a, *y = *(struct touch *const *)b;

	return (x->samples < y->samples) - (x->samples > y->samples) ?: x->offset - y->offset ?:
	       x->tid - y->tid;
}

bool describe_line(struct cache_line *line, struct spaces *s)
{
	bool one_variable = true;

	tree_walk(line->tree, add_touch, line);
	if (!find_kind(line))
		return false;
	qsort(line->touches, line->nr_touches, sizeof(*line->touches), busiest_first);
	for (int i = 0; i < line->nr_touches; i++) {
		name_touch(line->touches[i], s);
		one_variable &= !strcmp(line->touches[i]->variable ?: "",
					(*line->touches)->variable ?: "");
	}
	name_mapping(line);
	line->cure = line->is_true_sharing ? SHARD :
		     one_variable && line->nr_writers != 1 ? PAD : SPLIT;
	return true;
}
