// SPDX-License-Identifier: GPL-2.0-only
/* l2stat sharing: perf records the addresses that SPE samples. Without SPE, there is a hint. */
#include "cmd/sampling.h"

/* Times the number of CPUs, so that a busy machine of any size writes about as much each second. */
#define PERIOD_FOR_EACH_CPU	1024
#define DEFAULT_LINES		10
#define LEAST_SHARE		0.02

static const struct {
	const char *event, *meaning;
} hints[] = {
	{ "l2d_cache_inval", "lines lost to other cores" },
	{ "strex_fail_spec", "failed exclusive stores" },
};

static int report_lines(struct process *p, const struct options *opt, const char *data,
			const char *target)
{
	struct contention c;

	if (contention_read(&c, p, data, !opt->words.n))
		die("%s%s", last_error(), opt->words.n ? "; the file must have SPE's samples, as "
		    "from 'l2stat sharing' or 'perf mem record'" : "");
	if (c.n && !symbols_are_built_in())
		note("l2stat was built without libdw, so it can name no variable, and may miss "
		     "that an atomic writes");
	print_contention(stdout, &c, target, opt->top ?: opt->style == JSON ? 0 : DEFAULT_LINES,
			 opt->style);
	/* An empty list must not pass for "none". */
	return !c.n && contention_doubt(&c) ? EXIT_TROUBLE : 0;
}

static int record(struct process *p, const struct options *opt, struct words *argv,
		  const char *data)
{
	add_sampled_target(argv, opt);
	add_sampled_command(argv, opt);
	child_set_output(p, opt->style == JSON ? "stderr" : NULL);
	return run_perf_record(p, opt, argv, data, opt->style == JSON ? stderr : stdout);
}

/* Without jitter, a loop can have the same instruction sampled every time. */
static void add_spe_event(struct words *argv, const struct options *opt, const char *pmu)
{
	uint64_t least = atoi(read_line(PMUS "/%s/caps/min_interval", pmu));
	uint64_t cpus = sysconf(_SC_NPROCESSORS_ONLN);
	uint64_t period = opt->period ?: cpus * PERIOD_FOR_EACH_CPU;

	if (opt->period && opt->period < least)
		die("--period: these cores need at least %" PRIu64, least);
	ADD(argv, "-d", "-c", format("%" PRIu64, MAX(period, least)), "-e",
	    format("%s/ts_enable=1,jitter=1,load_filter=1,store_filter=1/u", pmu));
}

static void print_hint(const struct hotspots *h, int which, const struct options *opt)
{
	if (opt->style == JSON) {
		put_json_line(stdout, json_pack("{ss,sI,so}", "hint", hints[which].event,
						"count", (json_int_t)h->weight,
						"functions", encode_functions(h)), 6);
		return;
	}
	printf("\nHint: about %.0f %s.\n", h->weight, hints[which].meaning);
	if (h->samples)
		print_profile(stdout, h, LEAST_SHARE, hints[which].event, describe_target(opt));
}

static int give_hint(struct setup *s, struct process *p, const struct options *opt,
		     struct words *argv, const char *data)
{
	const char *remedy, *why;
	struct hotspots spots;
	int status;

	setup_machine(s, opt);
	why = why_no_spe(&s->machine, &remedy);
	setup_lists(s, opt, ONE_TASK);
	for (int i = 0; i < ARRAY_SIZE(hints); i++)
		if (plan_can_count(&s->plan, hints[i].event))
			add_sampled_event(argv, &s->plan,
					  columns_add(&s->plan, hints[i].event) -
						  s->plan.schema.columns);
	note("there is no SPE, which names the data: %s%s%s", why, remedy ? "; " : "",
	     remedy ?: "");
	if (!s->plan.schema.n)
		die("cannot tell: these cores have no event for a hint either; to test a "
		    "suspicion, pad the data and run 'l2stat compare OLD NEW'");
	status = record(p, opt, argv, data);
	for (int i = 0; i < ARRAY_SIZE(hints); i++) {
		if (shown_column(&s->plan.schema, hints[i].event) < 0)
			continue;
		if (hotspots_read(&spots, p, data, hints[i].event, false, LEAST_SHARE))
			die("%s", last_error());
		print_hint(&spots, i, opt);
	}
	if (opt->style != JSON)
		puts("\nThis is only a hint. It shows code that ran while lines were lost, and it\n"
		     "cannot name the data, or tell false sharing from true.");
	return status;
}

int cmd_sharing(struct setup *s, const struct options *opt)
{
	const char *data = opt->output ?: "perf.data";
	char *pmu = spe_pmu();
	struct words argv = {};
	struct process process;
	int status, verdict;

	process_prepare(&process);
	if (opt->words.n) {
		if (opt->command || opt->pids.n || opt->output || opt->period || opt->time)
			die("sharing either reads %s or records, but not both", opt->words.word[0]);
		if (!can_run("perf"))
			die("%s", how_to_install_perf());
		return report_lines(&process, opt, opt->words.word[0],
				    printable(format("%s", *opt->words.word)));
	}
	require_privilege(opt, require_target(opt, "sharing"));
	ADD(&argv, "perf", "record", "-o", data);
	if (!pmu)
		return give_hint(s, &process, opt, &argv, data);
	if (opt->pids.n && geteuid())
		die("only for root does SPE tell the threads of a running process apart; use sudo, "
		    "or start the program with 'l2stat sharing -- COMMAND'");
	add_spe_event(&argv, opt, pmu);
	status = record(&process, opt, &argv, data);
	verdict = report_lines(&process, opt, data, describe_target(opt));
	return status ?: verdict;
}
