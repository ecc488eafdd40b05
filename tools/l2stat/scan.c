// SPDX-License-Identifier: GPL-2.0-only
/* l2stat scan: find the raw codes that a command moves. */
#include <sys/param.h>
#include <sys/stat.h>

#include "l2stat.h"

#define MAX_BATCH	32
/* A code has moved if it counts this many times the idle rate, and this many more. */
#define FACTOR		2
#define MARGIN		100

struct code {
	uint16_t code;
	bool tried, moved, missed;
	float busy, idle;	/* a second */
};

static struct code *codes;
static int nr_codes;
static int failure;	/* our exit status, once the command has failed */

/* Takes untried codes from @first on, for as long as they fit in one group. */
static int next_batch(int first, int counters, struct code **batch)
{
	unsigned int used = 0;
	int n = 0;

	for (struct code *c = codes + first; c < codes + nr_codes && n < counters; c++) {
		int column = machine.family->layout == MATRIX ?
			     column_of(machine.family, c->code) : -1;

		if (c->tried || (column >= 0 && used & 1 << column))
			continue;
		if (column >= 0)
			used |= 1 << column;
		batch[n++] = c;
	}
	return n;
}

static void read_sums(struct group *groups, int n, real_t *sums)
{
	for (int i = 0; i < n; i++)
		sums[i] = 0;
	for (struct group *g = groups; g < groups + machine.nr_clusters; g++) {
		group_read(g);
		for (int i = 0; i < n; i++)
			sums[i] += g->members[i].delta;
	}
}

/* The command, then as long without it. Returns false if it failed, or if interrupted. */
static bool trial(struct group *groups, struct code **batch, int n)
{
	real_t busy[MAX_BATCH], idle[MAX_BATCH];
	double start, ran, rested;
	enum wakeup why;

	read_sums(groups, n, busy);
	start = now();
	failure = child_start(opt.command, true);
	if (failure)
		return false;
	why = wait_until(start + (opt.time ?: 1));
	child_kill();
	read_sums(groups, n, busy);
	ran = now() - start;
	if (why == CHILD_ENDED && child_finish()) {
		note("%s failed with status %d", opt.command[0], child_finish());
		failure = EXIT_TROUBLE;
		return false;
	}
	if (why == INTERRUPTED || wait_until(now() + ran) == INTERRUPTED)
		return false;
	read_sums(groups, n, idle);
	rested = now() - start - ran;

	for (int i = 0; i < n; i++) {
		batch[i]->busy = busy[i] / ran;
		batch[i]->idle = idle[i] / rested;
		batch[i]->missed |= isnan(busy[i] + idle[i]);
		batch[i]->moved &= busy[i] >= FACTOR * batch[i]->idle * ran + MARGIN;
	}
	return true;
}

static bool try_batch(struct code **batch, int n)
{
	struct group *groups = must(calloc(machine.nr_clusters, sizeof(*groups)));
	bool finished, any = false;

	for (int c = 0; c < machine.nr_clusters; c++) {
		groups[c] = (struct group){ .pmu = &machine.clusters[c], .cpu = -1 };
		for (int i = 0; i < n; i++)
			group_add(&groups[c], (struct event){ batch[i]->code }, i);
		group_must_open(&groups[c]);
		group_start(&groups[c]);
	}
	for (int i = 0; i < n; i++)
		batch[i]->moved = true;
	finished = trial(groups, batch, n);
	for (int i = 0; i < n; i++)
		any |= batch[i]->moved;
	/* Something else may have run just then, so a find must repeat. */
	if (finished && any)
		finished = trial(groups, batch, n);
	for (int i = 0; i < n; i++) {
		batch[i]->tried = finished;
		batch[i]->moved &= finished;
	}
	for (int c = 0; c < machine.nr_clusters; c++)
		group_free(&groups[c]);
	free(groups);
	return finished;
}

static void progress(int done, int found, double start)
{
	static int last_tenth = -1;
	bool terminal = isatty(STDERR_FILENO);
	int tenth = 10 * done / nr_codes;

	if (!terminal && tenth == last_tenth)
		return;
	last_tenth = tenth;
	fprintf(stderr, "%s%d of %d codes tried, %d moved, %.0f s left%s", terminal ? "\r" : "",
		done, nr_codes, found, (now() - start) * (nr_codes - done) / done,
		terminal ? "\033[K" : "\n");
}

static json_t *draft_entry(const struct code *c)
{
	const struct entry *known = catalog_find_code(&catalog, c->code);

	/* The draft will override a known entry, so it must not lose anything. */
	return must(json_pack("{so,so,so,so*,ss*,so,so}",
			      "EventName", known ? json_string(known->name) :
						   json_sprintf("raw_%03x", c->code),
			      "EventCode", json_sprintf("0x%x", c->code),
			      "Compat", json_sprintf("%s-.*", machine.family->name),
			      "ScaleUnit", known && (*known->unit || known->scale != 1) ?
					   json_sprintf("%g %s", known->scale, known->unit) : NULL,
			      "MetricGroup", known && known->by_default ? "Default" : NULL,
			      "BriefDescription",
			      json_string(known ? known->description : "Found by l2stat scan"),
			      "PublicDescription",
			      json_sprintf("%.0f a second with the command, %.0f idle",
					   c->busy, c->idle)));
}

static void write_draft(FILE *out, bool complete)
{
	json_t *draft = must(json_array());
	struct stat st;

	for (const struct code *c = codes; c < codes + nr_codes; c++)
		if (c->moved)
			json_array_append_new(draft, draft_entry(c));
	if (opt.output && !fstat(fileno(out), &st) && S_ISREG(st.st_mode) && st.st_size) {
		if (!complete && !json_array_size(draft)) {
			note("nothing was found, so %s is unchanged", opt.output);
			json_decref(draft);
			return;
		}
		if (ftruncate(fileno(out), 0))
			die("cannot write to %s: %m", opt.output);
	}
	json_dumpf(draft, out, JSON_INDENT(2));
	json_decref(draft);
	fputc('\n', out);
	output_flush(out);
}

int cmd_scan(void)
{
	int counters = MAX_BATCH, done = 0, found = 0, missed = 0;
	double start = now();
	FILE *out;

	if (!opt.command)
		die("scan needs a command to run: l2stat scan -- COMMAND");
	machine_require();
	lists_load();
	for (uint64_t code = 0; code <= machine.family->max_code; code++)
		if (!code_flaw(machine.family, code) &&
		    (!opt.codes.n || in_ranges(&opt.codes, code)))
			APPEND(codes, nr_codes)->code = code;
	if (!nr_codes)
		die("--codes: %s has none of these codes", machine.family->name);
	for_each_cluster(c)
		counters = MIN(counters, c->counters);
	/* A bad path must fail now, but an earlier list stays until there is a new one. */
	out = output_open("ae");
	process_prepare();

	for (int first = 0; first < nr_codes; first++) {
		struct code *batch[MAX_BATCH];
		int n;

		if (codes[first].tried)
			continue;
		n = next_batch(first, counters, batch);
		if (!try_batch(batch, n))
			break;
		for (int i = 0; i < n; i++) {
			found += batch[i]->moved;
			missed += batch[i]->missed;
		}
		done += n;
		progress(done, found, start);
	}
	if (isatty(STDERR_FILENO))
		fputc('\n', stderr);

	write_draft(out, done == nr_codes);
	if (missed)
		note("%d codes never got a counter; stop other users of the PMU", missed);
	if (done < nr_codes)
		note("%s after %d of %d codes; the list is partial",
		     failure ? "stopped" : "interrupted", done, nr_codes);
	return failure ?: missed || done < nr_codes;
}
