// SPDX-License-Identifier: GPL-2.0-only
/* l2stat, top and record: take a frame from a source, derive a view, give it to a sink, repeat. */
#include "cmd/cmd.h"

struct run {
	const struct options *opt;
	const struct schema *schema;
	const struct plan *plan;
	struct process process;
	struct source *source;
	struct frame frame;
	struct view view;
	struct sink sink;
	struct screen screen;
	bool on_screen;
};

/* The service sets this variable, so that its user's own --interval is not a second one. */
static double default_interval(void)
{
	double seconds;

	if (parse_seconds(getenv("L2STAT_INTERVAL") ?: "1", &seconds))
		die("L2STAT_INTERVAL: %s", last_error());
	return seconds;
}

static void draw(struct run *r)
{
	if (r->view.frame)
		screen_draw(&r->screen, &r->view);
}

/* Until the deadline, or something that ends the run. Meanwhile, take records and keys. */
static enum wakeup wait_for_frame(struct run *r, double deadline)
{
	do {
		struct pollfd keys = { r->on_screen ? STDIN_FILENO : -1, POLLIN };
		enum wakeup why = source_wait(r->source, &r->process, deadline, &keys);

		/* A command that survives a signal is still worth measuring. */
		if (why == TIME_UP || why == CHILD_ENDED ||
		    (why == INTERRUPTED && !r->opt->command))
			return why;
		if (why == RESIZED && r->on_screen) {
			screen_resize();
			draw(r);
		} else if (why == READY) {
			enum key_result result = keys.revents & ~POLLIN ? QUIT :
						screen_take_keys(&r->screen, r->schema, &r->view);

			if (result == QUIT)
				return INTERRUPTED;
			if (result == ROWS_CHANGED) {
				users_enter_cgroup(r->source, r->screen.cgroup);
				return READY;
			}
		}
	} while (now() < deadline);
	return TIME_UP;
}

static void read_frame(struct run *r, enum wakeup why)
{
	r->source->read(r->source, &r->frame);
	if (why == CHILD_ENDED) {
		r->frame.ending = r->process.told_to_stop ? STOPPED_BY_USER : EXITED;
		r->frame.status = r->process.status;
	}
	for (int i = 0; i < r->plan->nr_notes; i++)
		frame_add_note(&r->frame, must(strdup(r->plan->notes[i])));
}

/* Returns 0, or the errno of a failed write. */
static int take_frames(struct run *r)
{
	const struct options *opt = r->opt;
	double interval = opt->interval ?: opt->command && !opt->count ? INFINITY :
								       default_interval();
	double deadline = r->frame.taken_at;
	int err = 0;

	for (uint64_t n = 0; !err && (!opt->count || n < opt->count); n++) {
		enum wakeup why;

		/* After a stall, do not catch up with a burst of empty frames. */
		deadline += interval;
		if (deadline < now())
			deadline = now() + interval;
		why = wait_for_frame(r, deadline);
		/* The user has asked for other rows, and gets them at once. */
		if (why == READY) {
			deadline = now();
			why = TIME_UP;
		}

		read_frame(r, why);
		derive(&r->view, r->schema, &r->frame);
		if (r->on_screen) {
			draw(r);
		} else {
			rank(&r->view, &r->sink.ranking);
			err = sink_put(&r->sink, &r->view);
		}
		if (why != TIME_UP || (r->source->is_over && r->source->is_over(r->source)))
			break;
	}
	return err == EPIPE ? 0 : err;
}

static struct source *open_source(struct run *r)
{
	const struct options *opt = r->opt;

	if (r->plan->scope == EACH_USER)
		return users_open(r->plan, opt->by ?: ROW_PID);
	if (opt->task)
		return task_open(r->plan, &r->process.child, 1, true);
	if (opt->pids.n)
		return task_open(r->plan, opt->pids.pid, opt->pids.n, false);
	if (opt->cgroups.n)
		return cgroups_open(r->plan, opt->cgroups.word, opt->cgroups.n);
	return live_open(r->plan);
}

static void open_output(struct run *r)
{
	const struct options *opt = r->opt;

	sink_open(&r->sink, opt->command);
	r->on_screen = r->plan->scope == EACH_USER && r->sink.redraws && !opt->output &&
		       !opt->count && isatty(STDIN_FILENO);
	if (r->sink.terminal)
		r->sink.origins = r->screen.origins;
	else if (r->screen.origins)
		note("%s", r->screen.origins);
}

/* Returns the status that l2stat should give for this run. */
static int run_once(struct run *r)
{
	const struct options *opt = r->opt;
	bool first = !r->source;
	int failure;

	if (opt->command)
		child_fork(&r->process, opt->command, false);
	if (!first && opt->task)
		r->source->close(r->source);
	if (first || opt->task)
		r->source = open_source(r);
	if (first)
		open_output(r);
	process_listen(&r->process);
	/* Our own preparations are left out, as they are when compare runs the command. */
	if (opt->command && !opt->task && (!first || r->plan->scope != EACH_USER))
		r->source->read(r->source, &r->frame);
	frame_begin(&r->frame);
	failure = opt->command ? child_release(&r->process, opt->command[0]) : 0;
	if (failure)
		return failure;

	sink_start(&r->sink);
	if (r->on_screen)
		screen_open(&r->screen);
	failure = take_frames(r);
	if (r->on_screen)
		screen_close();
	sink_end_run(&r->sink);
	/* Nobody would see the rest of the command's counts. */
	if (failure && r->process.child)
		kill(r->process.child, SIGTERM);
	child_finish(&r->process);
	return failure ? EXIT_TROUBLE : r->process.status;
}

static int run_repeatedly(struct run *r)
{
	const struct options *opt = r->opt;
	int status = 0;

	for (uint64_t n = 0; n < opt->warmup + (opt->runs ?: 1) && !status; n++) {
		if (r->process.told_to_stop)
			break;
		if (opt->prepare.n || n < opt->warmup)
			process_listen(&r->process);
		if (opt->prepare.n)
			status = run_preparation(&r->process, opt->prepare.word[0]);
		if (!status)
			status = n < opt->warmup ? child_run(&r->process, opt->command, false) :
						   run_once(r);
	}
	return status;
}

static int measure(struct setup *s, const struct options *opt, enum scope scope)
{
	struct run r = { .opt = opt, .schema = &s->plan.schema, .plan = &s->plan };
	const struct format *format = format_of(opt->style);
	int status;

	if (opt->append && (!opt->output || format->replaces))
		die("--append needs -o FILE, and Prometheus's text is replaced, not added to");
	if (opt->rate && opt->style == PROMETHEUS)
		die("--rate would break Prometheus's counters; use rate() in the query");
	if (opt->command_output && !opt->command)
		die("--command-output needs a command, after '--'");
	setup_machine(s, opt);
	require_privilege(opt, scope);
	setup_lists(s, opt, scope);
	setup_system(s);
	s->plan.for_table = format->for_people;
	setup_columns(s, opt);
	if (opt->rate)
		show_as_rates(&s->plan.schema);
	r.sink = (struct sink){
		format, opt->output, !opt->command && opt->count != 1, &r.process, opt->append,
		scope == EACH_USER ? opt->by ?: ROW_PID : 0, describe_run(s, opt),
		.ranking = choose_ranking(r.schema, scope == EACH_USER, opt),
	};
	r.screen = (struct screen){ r.sink.ranking, plan_origins(&s->plan) };
	process_prepare(&r.process);
	child_set_output(&r.process, opt->command_output);
	status = run_repeatedly(&r);
	sink_close(&r.sink, status && !r.process.told_to_stop);
	return status;
}

int cmd_stat(struct setup *s, const struct options *opt)
{
	enum scope scope = choose_scope(opt);

	if (opt->task && !opt->command)
		die("--task needs a command to run: l2stat --task -- COMMAND");
	if (opt->top && opt->style == PROMETHEUS)
		die("--top would break Prometheus's series; use topk() in the query");
	return measure(s, opt, scope);
}

int cmd_top(struct setup *s, const struct options *opt)
{
	return measure(s, opt, EACH_USER);
}

int cmd_record(struct setup *s, const struct options *opt)
{
	struct options own = *opt;

	if (!opt->output && isatty(STDOUT_FILENO))
		die("record needs a file to write: l2stat record -o FILE");
	if (opt->by && choose_scope(opt) != EACH_CLUSTER)
		die("--by records every %s, so not with --task, --pid, --cgroup or --per-core",
		    opt->by == ROW_CGROUP ? "cgroup" : "task");
	if ((opt->runs || opt->warmup || opt->prepare.n) && !opt->command)
		die("--runs, --warmup and --prepare need a command, after '--'");
	if (opt->prepare.n > 1)
		die("--prepare is given twice, and record has only one command; keep one of them");
	own.style = RECORDING;
	own.interval = opt->interval ?: default_interval();
	if (!opt->output && opt->command)
		own.command_output = opt->command_output ?: "stderr";
	return opt->by ? cmd_top(s, &own) : cmd_stat(s, &own);
}
