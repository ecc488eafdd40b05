// SPDX-License-Identifier: GPL-2.0-only
/* l2stat report: any view of a recording. It needs nothing of the machine that it runs on. */
#include "cmd/cmd.h"

struct report {
	const struct options *opt;
	struct recording *recording;
	const struct format *format;
	double interval;	/* that frames are merged to; 0 for none */
	bool matched;		/* some row has passed the filter */
	bool prepared;		/* for the recording's present columns */
	struct schema schema;
	struct frame frame;
	struct merge merge;
	struct view view;
	struct timeline timeline, leaders;
	struct filter filter;
	struct sink sink;
};

static void prepare(struct report *r)
{
	const struct schema *recorded = r->recording->source.schema;
	const char *path = r->recording->lines.path;

	r->schema = *recorded;
	show_chosen_columns(&r->schema, r->opt, path);
	if (!r->opt->events.n && r->format->for_people) {
		hide_details(&r->schema);
		if (r->opt->sort && shown_column(recorded, r->opt->sort) >= 0)
			show_column(&r->schema, r->opt->sort, path);
	}
	if (r->opt->rate || r->format->rates)
		show_as_rates(&r->schema);
	r->sink.ranking = choose_ranking(&r->schema, r->frame.by_user, r->opt);
	if (r->filter.nr_pids || r->filter.nr_cgroups || r->filter.nr_commands)
		r->sink.ranking.filter = &r->filter;
	r->leaders.leaders = &r->sink.ranking;
	view_free(&r->view);
	r->prepared = true;
}

static void put_frame(struct report *r, const struct schema *s, const struct frame *f)
{
	derive(&r->view, s, f);
	rank(&r->view, &r->sink.ranking);
	sink_put(&r->sink, &r->view);
}

static void flush(struct report *r)
{
	if (r->merge.frames)
		put_frame(r, &r->schema, merge_result(&r->merge));
	merge_clear(&r->merge);
}

static void take_frame(struct report *r, const struct frame *f)
{
	if (!r->prepared)
		prepare(r);
	if (r->sink.ranking.filter && !f->by_user && f->rows->cluster != NO_ID)
		die("%s has only whole clusters or cores; record with 'l2stat record --by %s'",
		    r->recording->lines.path, r->opt->cgroups.n ? "cgroup" : "process");
	if (r->format->timeline)
		timeline_add(&r->timeline, &r->schema, f);
	if (r->format->timeline && f->by_user)
		timeline_add(&r->leaders, &r->schema, f);
	for (int i = 0; r->sink.ranking.filter && !r->matched && i < f->nr_rows; i++)
		r->matched = f->rows[i].kind != ROW_CLUSTER &&
			     filter_accepts(&r->filter, &f->rows[i]);
	if (!r->interval) {
		put_frame(r, &r->schema, f);
		return;
	}
	merge_add(&r->merge, &r->schema, f);
	/* Frames are never quite as long as was asked, so end at the nearest. */
	if (r->merge.frame.seconds + f->seconds / 2 >= r->interval)
		flush(r);
}

static void end_run(struct report *r, enum arrival why)
{
	if (why == COLUMNS_END && r->format->timeline && r->merge.frames)
		die("%s:%ld: this run has other columns, and a page needs one set; split the file "
		    "here", r->recording->lines.path, r->recording->lines.number);
	if (!r->format->timeline && (why != RUN_ENDS || isfinite(r->interval)))
		flush(r);
	sink_end_run(&r->sink);
	r->prepared &= why != COLUMNS_END;
}

static void put_slots(struct report *r, struct timeline *t)
{
	struct schema rates = r->schema;

	show_as_rates(&rates);
	for (struct merge *slot = t->slots; slot && slot < t->slots + t->n; slot++) {
		derive(&r->view, &rates, merge_result(slot));
		r->format->put(&r->sink, r->sink.stream, &r->view, slot == r->timeline.slots);
		merge_clear(slot);
	}
	view_free(&r->view);
}

/* Returns the view of the whole recording. */
static struct view *put_timeline(struct report *r)
{
	put_slots(r, &r->timeline);
	put_slots(r, &r->leaders);
	derive(&r->view, &r->schema, merge_result(&r->merge));
	return &r->view;
}

static struct time_range range_of(const void *opt, double start)
{
	return choose_time_range(opt, start);
}

static void choose_rows(struct report *r)
{
	const struct options *opt = r->opt;
	enum row_kind users = r->recording->users;

	if (opt->at && (opt->from || opt->to))
		die("--at is a range of its own, so not with --from or --to");
	if (opt->at || opt->from || opt->to) {
		r->recording->choose_range = range_of;
		r->recording->context = opt;
	}
	if (users && (users == ROW_CGROUP ? opt->pids.n : opt->cgroups.n))
		die("%s has no rows for %s; record with 'l2stat record --by %s'",
		    opt->words.word[0],
		    users == ROW_CGROUP ? "processes" : "cgroups",
		    users == ROW_CGROUP ? "process" : "cgroup");
	r->filter = (struct filter){
		opt->pids.pid, opt->cgroups.word, opt->processes.word,
		opt->pids.n, opt->cgroups.n, opt->processes.n,
	};
}

static void check_options(const struct options *opt, const struct format *format)
{
	if (!opt->words.n)
		die("report needs a recording: l2stat report FILE");
	if (opt->style == HTML && !html_is_built_in())
		die("--html needs the plotting library dygraphs, which this l2stat was built "
		    "without; install libjs-dygraphs or set DYGRAPHS=FOLDER, and build it again");
	if (format->timeline && opt->interval)
		die("--interval does not go with --html, which chooses its own");
	if (format->needs_file && !opt->output && isatty(STDOUT_FILENO))
		die("this is not for a terminal; give -o FILE");
	refuse_to_overwrite(opt, opt->words.word[0]);
}

int cmd_report(struct setup *s, const struct options *opt)
{
	struct report report = { opt, .format = format_of(opt->style) }, *r = &report;
	struct source *source;
	const char *origins;
	enum arrival what;
	FILE *out;

	check_options(opt, r->format);
	r->recording = recording_open(opt->words.word[0], &opt->clusters);
	source = &r->recording->source;
	r->interval = opt->interval ?: r->format->for_people ? INFINITY : 0;
	r->timeline.capacity = r->format->timeline;
	r->leaders.capacity = r->format->timeline;
	choose_rows(r);
	out = draft_open(opt->output);
	r->sink = (struct sink){
		r->format, .about = json_incref(r->recording->header), .stream = out,
		.terminal = isatty(fileno(out)),
	};
	origins = json_string_value(json_member(r->recording->header, "origins"));
	if (r->sink.terminal && opt->style == TABLE)
		r->sink.origins = origins;
	else if (origins && opt->style == TABLE)
		note("%s", origins);

	if (r->format->begin)
		r->format->begin(&r->sink, out);
	do {
		what = source->read(source, &r->frame);
		if (what == FRAME)
			take_frame(r, &r->frame);
		else
			end_run(r, what);
	} while (what != FILE_ENDS && !ferror(out));
	if (r->sink.ranking.filter && !r->matched)
		die("%s has no such process or cgroup; 'l2stat report' without a choice lists them",
		    opt->words.word[0]);
	if (r->format->end)
		r->format->end(&r->sink, out, r->format->timeline ? put_timeline(r) : NULL);
	draft_keep(out, opt->output);
	return 0;
}
