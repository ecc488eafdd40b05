// SPDX-License-Identifier: GPL-2.0-only
/* l2stat scan: find the raw codes that a command moves. */
#include <sys/stat.h>

#include "cmd/cmd.h"
#include "source/group.h"

#define MAX_SCANNED	0xffff
#define MAX_BATCH	32
/* A code has moved if it counts this many times the idle rate, and this many more. */
#define FACTOR		2
#define MARGIN		100

struct code {
	uint16_t code;
	bool tried, moved, missed;
	float busy, idle;	/* a second */
};

struct scan {
	const struct options *opt;
	const struct machine *machine;
	const struct catalog *catalog;
	struct process process;
	struct code *codes;
	int nr_codes;
	int failure;	/* our exit status, once the command has failed */
	int last_tenth;	/* of the progress that was shown */
};

/* Takes untried codes from @first on, for as long as they fit in one group. */
static int next_batch(struct scan *s, int first, int counters, struct code **batch)
{
	unsigned int used = 0;
	int n = 0;

	for (struct code *c = s->codes + first; c < s->codes + s->nr_codes && n < counters; c++) {
		int column = column_of(&s->machine->family, c->code);

		if (c->tried || (column >= 0 && used & 1 << column))
			continue;
		if (column >= 0)
			used |= 1 << column;
		batch[n++] = c;
	}
	return n;
}

static real_t scaled(struct counts c)
{
	struct cell cell = { NAN };

	add_reading(&cell, &(struct reading){ .gained = c, .counted = c.enabled });
	return cell.value;
}

static void read_sums(struct scan *s, struct group *groups, int n, real_t *sums)
{
	for (int i = 0; i < n; i++)
		sums[i] = 0;
	for (struct group *g = groups; g < groups + s->machine->nr_clusters; g++) {
		group_read(g);
		for (int i = 0; i < n; i++)
			sums[i] += scaled(g->members[i].gained);
	}
}

/* The command, then as long without it. Returns false if it failed, or if interrupted. */
static bool trial(struct scan *s, struct group *groups, struct code **batch, int n)
{
	real_t busy[MAX_BATCH], idle[MAX_BATCH];
	double start, ran, rested;
	enum wakeup why;

	read_sums(s, groups, n, busy);
	start = now();
	child_fork(&s->process, s->opt->command, true);
	s->failure = child_release(&s->process, s->opt->command[0]);
	if (s->failure)
		return false;
	why = process_wait(&s->process, start + (s->opt->time ?: 1));
	child_kill(&s->process);
	read_sums(s, groups, n, busy);
	ran = now() - start;
	if (why == CHILD_ENDED && child_finish(&s->process)) {
		note("%s failed with status %d", s->opt->command[0], child_finish(&s->process));
		s->failure = EXIT_TROUBLE;
		return false;
	}
	if (why == INTERRUPTED || process_wait(&s->process, now() + ran) == INTERRUPTED)
		return false;
	read_sums(s, groups, n, idle);
	rested = now() - start - ran;

	for (int i = 0; i < n; i++) {
		batch[i]->busy = busy[i] / ran;
		batch[i]->idle = idle[i] / rested;
		batch[i]->missed |= isnan(busy[i] + idle[i]);
		batch[i]->moved &= busy[i] >= FACTOR * batch[i]->idle * ran + MARGIN;
	}
	return true;
}

static bool try_batch(struct scan *s, struct code **batch, int n)
{
	struct group *groups = must(calloc(s->machine->nr_clusters, sizeof(*groups)));
	bool finished, any = false;

	for (int c = 0; c < s->machine->nr_clusters; c++) {
		groups[c] = (struct group){ &s->machine->clusters[c].pmu, &s->machine->clusters[c],
					    -1 };
		for (int i = 0; i < n; i++)
			group_add(&groups[c], (struct event){ batch[i]->code }, i);
		group_must_open(&groups[c]);
		group_start(&groups[c]);
	}
	for (int i = 0; i < n; i++)
		batch[i]->moved = true;
	finished = trial(s, groups, batch, n);
	for (int i = 0; i < n; i++)
		any |= batch[i]->moved;
	/* Something else may have run just then, so a find must repeat. */
	if (finished && any)
		finished = trial(s, groups, batch, n);
	for (int i = 0; i < n; i++) {
		batch[i]->tried = finished;
		batch[i]->moved &= finished;
	}
	for (int c = 0; c < s->machine->nr_clusters; c++)
		group_free(&groups[c]);
	free(groups);
	return finished;
}

static void progress(struct scan *s, int done, int found, double start)
{
	bool terminal = isatty(STDERR_FILENO);
	int tenth = 10 * done / s->nr_codes;

	if (!terminal && tenth == s->last_tenth)
		return;
	s->last_tenth = tenth;
	fprintf(stderr, "%s%d of %d codes tried, %d moved, %.0f s left%s", terminal ? "\r" : "",
		done, s->nr_codes, found, (now() - start) * (s->nr_codes - done) / done,
		terminal ? "\033[K" : "\n");
}

static json_t *draft_entry(struct scan *s, const struct code *c)
{
	const struct entry *known = catalog_find_code(s->catalog, c->code);

	/* The draft will override a known entry, so it must not lose anything. */
	return must(json_pack("{so,so,so,so*,ss*,so,so}",
			      "EventName", known ? json_string(known->name) :
						   json_sprintf("raw_%03x", c->code),
			      "EventCode", json_sprintf("0x%x", c->code),
			      "Compat", json_sprintf("%s-.*", s->machine->family.name),
			      "ScaleUnit", known && (*known->unit || known->scale != 1) ?
					   json_sprintf("%g %s", known->scale, known->unit) : NULL,
			      "MetricGroup", known && known->by_default ? "Default" : NULL,
			      "BriefDescription",
			      json_string(known ? known->description : "Found by l2stat scan"),
			      "PublicDescription",
			      json_sprintf("%.0f a second with the command, %.0f idle",
					   c->busy, c->idle)));
}

static void write_draft(struct scan *s, FILE *out, bool complete)
{
	json_t *draft = must(json_array());
	struct stat st;

	for (const struct code *c = s->codes; c < s->codes + s->nr_codes; c++)
		if (c->moved)
			json_array_append_new(draft, draft_entry(s, c));
	if (s->opt->output && !fstat(fileno(out), &st) && S_ISREG(st.st_mode) && st.st_size) {
		if (!complete && !json_array_size(draft)) {
			note("nothing was found, so %s is unchanged", s->opt->output);
			json_decref(draft);
			return;
		}
		if (ftruncate(fileno(out), 0))
			die("cannot write to %s: %m", s->opt->output);
	}
	json_dumpf(draft, out, JSON_INDENT(2));
	json_decref(draft);
	fputc('\n', out);
	output_flush(out, s->opt->output);
}

int cmd_scan(struct setup *setup, const struct options *opt)
{
	struct scan scan = { opt, &setup->machine, &setup->catalog, .last_tenth = -1 }, *s = &scan;
	int counters = MAX_BATCH, done = 0, found = 0, missed = 0;
	double start = now();
	FILE *out;

	if (!opt->command)
		die("scan needs a command to run: l2stat scan -- COMMAND");
	setup_machine(setup, opt);
	require_cluster_pmu(setup, "scan");
	setup_lists(setup, opt, EACH_CLUSTER);
	for (uint64_t code = 0; code <= MIN(s->machine->family.max_code, MAX_SCANNED); code++)
		if (!code_flaw(&s->machine->family, code) &&
		    (!opt->codes.n || in_ranges(&opt->codes, code)))
			APPEND(s->codes, s->nr_codes)->code = code;
	if (!s->nr_codes)
		die("--codes: %s has none of these codes up to 0x%x", s->machine->family.name,
		    MAX_SCANNED);
	for_each_cluster(c, s->machine)
		counters = MIN(counters, c->pmu.counters);
	/* A bad path must fail now, but an earlier list stays until there is a new one. */
	out = opt->output ? fopen(opt->output, "ae") : stdout;
	if (!out)
		die("%s: %m", opt->output);
	if (opt->output && can_replace(opt->output))
		lock_output(fileno(out), opt->output, false);
	process_prepare(&s->process);
	process_listen(&s->process);

	for (int first = 0; first < s->nr_codes; first++) {
		struct code *batch[MAX_BATCH];
		int n;

		if (s->codes[first].tried)
			continue;
		n = next_batch(s, first, counters, batch);
		if (!try_batch(s, batch, n))
			break;
		for (int i = 0; i < n; i++) {
			found += batch[i]->moved;
			missed += batch[i]->missed;
		}
		done += n;
		progress(s, done, found, start);
	}
	if (isatty(STDERR_FILENO))
		fputc('\n', stderr);

	write_draft(s, out, done == s->nr_codes);
	if (missed)
		note("%d codes never got a counter; stop other users of the PMU", missed);
	if (done < s->nr_codes)
		note("%s after %d of %d codes; the list is partial",
		     s->failure ? "stopped" : "interrupted", done, s->nr_codes);
	return s->failure ?: missed || done < s->nr_codes;
}
