// SPDX-License-Identifier: GPL-2.0-only
/*
 * l2stat why: is the cache the problem, whose fault is that, where, and what next?
 * The program's counts, its neighbours' counts and its samples all come from one run.
 */
#include "cmd/why.h"

/* A few functions need few samples, and each sample disturbs what is being measured. */
#define FREQUENCY	499
#define LEAST_SHARE	0.02

struct why {
	const struct options *opt;
	struct setup *setup;
	struct process process;
	struct source *source;
	struct neighbourhood neighbours;
	struct helper perf;
	char *data;		/* the name of perf's file, or NULL if perf is not running */
	struct frame frame;
	struct view view;
	struct answers answers;
};

static void plan_events(struct why *w, enum scope scope)
{
	static const char *const wanted[] = {
		MEMORY_STALL, "ipc", "llc_mpki", "l2_mpki", "l1_mpki", "inval_pki", LLC_MISS,
	};
	struct plan *p = &w->setup->plan;

	setup_lists(w->setup, w->opt, scope);
	setup_cores(w->setup);
	for (int i = 0; i < ARRAY_SIZE(wanted); i++)
		if (plan_can_count(p, wanted[i]))
			columns_add(p, wanted[i]);
	w->answers.event = plan_can_count(p, LLC_MISS) ? LLC_MISS : LLC_ACCESS;
	if (!p->schema.n || plan_can_count(p, w->answers.event))
		columns_add(p, w->answers.event);
	columns_finish(p);
}

static struct source *open_counts(struct why *w)
{
	const struct options *opt = w->opt;
	const struct plan *p = &w->setup->plan;

	if (opt->cgroups.n)
		return cgroups_open(p, opt->cgroups.word, 1);
	if (opt->pids.n)
		return task_open(p, opt->pids.pid, opt->pids.n, false);
	return task_open(p, &w->process.child, 1, true);
}

static void give_up_on_samples(struct why *w, const char *reason)
{
	w->answers.why_no_functions = must(strdup(reason));
	w->data = NULL;
}

/* perf runs a shell that tells us when sampling has begun, and waits until we want it to end. */
static void start_sampling(struct why *w)
{
	int column = shown_column(&w->setup->plan.schema, w->answers.event);
	const struct options *opt = w->opt;
	FILE *file = column >= 0 && can_run("perf") ? tmpfile() : NULL;
	struct words argv = {};
	char byte;

	if (!file) {
		give_up_on_samples(w, column < 0 ? "These cores have no event to sample." :
				   can_run("perf") ? "There is no room for perf's file in /tmp." :
				   "Functions need perf, which is not installed (on Debian, "
				   "linux-perf).");
		return;
	}
	w->data = format("/proc/self/fd/%d", fileno(file));
	ADD(&argv, "perf", "record", "-o", w->data, "--no-buildid", "--no-buildid-cache",
	    "--no-bpf-event", "-F", format("%" PRIu64, opt->frequency ?: FREQUENCY));
	add_sampled_event(&argv, &w->setup->plan, column);
	add_sampled_target(&argv, opt);
	if (!opt->pids.n && !opt->cgroups.n)
		ADD(&argv, "-p", format("%d", w->process.child));
	/* If the program ends first, perf sends the shell a SIGTERM, and then dies as it did. */
	ADD(&argv, "--", "/bin/sh", "-c", "trap 'exit 0' TERM; echo; read line; exit 0");
	helper_start(&w->perf, &w->process, argv.word, true);
	if (read(w->perf.output, &byte, 1) != 1)
		give_up_on_samples(w, helper_finish(&w->perf, "perf record") ? last_error() :
				   "perf record ended at once.");
}

static void read_samples(struct why *w)
{
	struct hotspots *spots = &w->answers.spots;

	if (!w->data)
		return;
	if (helper_finish(&w->perf, "perf record") ||
	    hotspots_read(spots, &w->process, w->data, NULL, false, LEAST_SHARE))
		give_up_on_samples(w, last_error());
	else if (!spots->samples)
		give_up_on_samples(w, "perf took no sample, so the misses were very few or this "
				      "machine cannot sample them.");
}

/* Both sources have rings to empty, so the program's source gets its turn twice a second. */
static void watch(struct why *w)
{
	double end = w->opt->command ? INFINITY : now() + (w->opt->time ?: DEFAULT_TIME);
	struct source *busier = w->neighbours.source ?: w->source;
	enum wakeup why;

	do {
		why = source_wait(busier, &w->process, fmin(end, now() + 0.5), NULL);
		w->source->drain(w->source);
		if (!w->opt->command && w->source->is_over && w->source->is_over(w->source))
			break;
	} while (why != CHILD_ENDED && now() < end && (why != INTERRUPTED || w->opt->command));
}

static int measure(struct why *w)
{
	struct source *neighbours = w->neighbours.source;
	int failure;

	process_listen(&w->process);
	/* What happened while perf was starting does not count. */
	if (neighbours)
		neighbours->read(neighbours, &w->neighbours.frame);
	w->source->read(w->source, &w->frame);
	failure = w->opt->command ? child_release(&w->process, w->opt->command[0]) : 0;
	if (failure)
		return failure;
	watch(w);
	w->source->read(w->source, &w->frame);
	neighbourhood_read(&w->neighbours, &w->answers);
	derive(&w->view, w->source->schema, &w->frame);
	return 0;
}

static void add_signs(struct answers *a, const struct neighbourhood *n)
{
	char **reason = a->diagnosis.reasons, *sharing = NULL;

	if (a->diagnosis.verdict != ELSEWHERE && !a->diagnosis.too_little_work &&
	    (a->spots.busy_threads > 1 || a->why_no_functions))
		sharing = sign_of_sharing(&a->evidence);
	a->may_share_data = sharing;
	while (*reason)
		reason++;
	if (sharing)
		*reason++ = sharing;
	*reason = sign_of_saturation(n->view.system);
}

int cmd_why(struct setup *s, const struct options *opt)
{
	struct why *w = must(calloc(1, sizeof(*w)));
	enum scope scope = require_target(opt, "why");
	struct answers *a = &w->answers;
	FILE *out = draft_open(opt->output);
	int failure;

	w->opt = opt;
	w->setup = s;
	setup_machine(s, opt);
	require_privilege(opt, scope);
	process_prepare(&w->process);
	child_set_output(&w->process, opt->command_output ?:
			 opt->style == JSON && !opt->output ? "stderr" : NULL);
	if (opt->command)
		child_fork(&w->process, opt->command, false);
	/* The neighbours' event is pinned, so the program's events are planned around it. */
	neighbourhood_open(&w->neighbours, opt, w->process.child, a);
	plan_events(w, scope);
	w->source = open_counts(w);
	start_sampling(w);
	failure = measure(w);
	if (failure)
		return failure;
	process_stop_listening(&w->process);
	read_samples(w);

	a->target = describe_target(opt);
	a->view = &w->view;
	a->evidence = evidence_of(&w->view, &w->view.total);
	a->diagnosis = diagnose(&a->evidence);
	add_signs(a, &w->neighbours);
	choose_next_step(a, &w->neighbours, opt);
	for (int i = 0; i < w->frame.nr_notes; i++)
		note("%s", w->frame.notes[i]);
	if (w->process.status)
		note("the command failed with status %d", w->process.status);
	print_answers(out, a, opt->style);
	draft_keep(out, opt->output);
	return w->process.status;
}
