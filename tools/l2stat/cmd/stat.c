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
	struct screen screen;	/* its ranking is for the sink too */
	bool on_screen;
};

static void draw(struct run *r)
{
	if (r->view.frame)
		screen_draw(&r->screen, &r->view);
}

/* Until the deadline, or something that ends the run. Meanwhile, take records and keys. */
static enum wakeup wait_for_frame(struct run *r, double deadline)
{
	struct source *s = r->source;
	struct pollfd fds[2 + s->nr_fds];

	for (;;) {
		enum wakeup why;

		fds[1] = (struct pollfd){ r->on_screen ? STDIN_FILENO : -1, POLLIN };
		for (int i = 0; i < s->nr_fds; i++)
			fds[2 + i] = s->fds[i];
		why = process_poll(&r->process, deadline, fds, ARRAY_SIZE(fds));
		/* A command that survives a signal is still worth measuring. */
		if (why == TIME_UP || why == CHILD_ENDED ||
		    (why == INTERRUPTED && !r->opt->command))
			return why;

		if (why == READY && s->drain) {
			for (int i = 0; i < s->nr_fds; i++)
				s->fds[i].revents = fds[2 + i].revents;
			s->drain(s);
		}
		if (why == RESIZED && r->on_screen) {
			screen_resize();
			draw(r);
		} else if (why == READY && fds[1].revents) {
			if (fds[1].revents & ~POLLIN || !screen_take_keys(&r->screen, r->schema))
				return INTERRUPTED;
			draw(r);
		}
		if (now() >= deadline)
			return TIME_UP;
	}
}

/* Returns 0, or the errno of a failed write. */
static int take_frames(struct run *r)
{
	const struct options *opt = r->opt;
	double interval = opt->interval ?: opt->command && !opt->count ? INFINITY : 1;
	double deadline = r->frame.taken_at;
	int err = 0;

	for (uint64_t n = 0; !err && (!opt->count || n < opt->count); n++) {
		enum wakeup why;

		/* After a stall, do not catch up with a burst of empty frames. */
		deadline += interval;
		if (deadline < now())
			deadline = now() + interval;
		why = wait_for_frame(r, deadline);

		r->source->read(r->source, &r->frame);
		for (int i = 0; i < r->plan->nr_notes; i++)
			frame_add_note(&r->frame, must(strdup(r->plan->notes[i])));
		derive(&r->view, r->schema, &r->frame);
		if (r->on_screen) {
			draw(r);
		} else {
			rank(&r->view, &r->screen.ranking);
			err = sink_put(&r->sink, &r->view);
		}
		if (why != TIME_UP || (opt->pid && task_is_gone(opt->pid)))
			break;
	}
	return err == EPIPE ? 0 : err;
}

static struct source *open_source(struct run *r, const struct plan *p)
{
	if (p->scope == EACH_USER)
		return users_open(p, r->opt->by ?: ROW_PID);
	if (p->scope == ONE_TASK)
		return task_open(p, r->opt->task ? r->process.child : (pid_t)r->opt->pid,
				 r->opt->task);
	return live_open(p, r->opt->cgroup);
}

static int measure(struct setup *s, const struct options *opt, enum scope scope)
{
	struct run r = { .opt = opt, .schema = &s->plan.schema, .plan = &s->plan };
	int failure;

	if (opt->append && (!opt->output || opt->style == PROMETHEUS))
		die("--append needs -o FILE, and Prometheus's text is replaced, not added to");
	if (opt->rate && opt->style == PROMETHEUS)
		die("--rate would break Prometheus's counters; use rate() in the query");
	if (opt->command_output && !opt->command)
		die("--command-output needs a command, after '--'");
	setup_machine(s, opt);
	setup_lists(s, opt, scope);
	s->plan.for_table = opt->style == TABLE;
	setup_columns(s, opt);
	if (opt->rate)
		show_as_rates(&s->plan.schema);
	r.screen = (struct screen){ choose_ranking(r.schema, scope == EACH_USER, opt),
				    plan_origins(&s->plan) };
	process_prepare(&r.process);
	child_set_output(&r.process, opt->command_output);
	if (opt->command)
		child_fork(&r.process, opt->command, false);
	r.source = open_source(&r, &s->plan);
	frame_begin(&r.frame);

	r.sink = (struct sink){ opt->style, opt->output, !opt->command && opt->count != 1,
				&r.process, opt->append,
				scope == EACH_USER ? opt->by ?: ROW_PID : 0, describe_run(s, opt) };
	sink_open(&r.sink);
	r.on_screen = scope == EACH_USER && r.sink.redraws && !opt->output && !opt->count &&
		      isatty(STDIN_FILENO);
	if (r.screen.origins && !r.on_screen)
		note("%s", r.screen.origins);
	process_listen(&r.process);
	failure = opt->command ? child_release(&r.process, opt->command[0]) : 0;
	if (failure)
		return failure;

	sink_start(&r.sink);
	if (r.on_screen)
		screen_open(&r.screen);
	failure = take_frames(&r);
	if (r.on_screen)
		screen_close();
	/* Nobody would see the rest of the command's counts. */
	if (failure && r.process.child)
		kill(r.process.child, SIGTERM);
	child_finish(&r.process);
	return failure ? EXIT_TROUBLE : r.process.status;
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
		die("--by records every user, so not with --task, --pid, --cgroup or --per-core");
	own.style = RECORDING;
	own.interval = opt->interval ?: 1;
	if (!opt->output && opt->command)
		own.command_output = opt->command_output ?: "stderr";
	return opt->by ? cmd_top(s, &own) : cmd_stat(s, &own);
}
