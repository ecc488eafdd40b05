// SPDX-License-Identifier: GPL-2.0-only
/* l2stat report: any view of a recording. It needs nothing of the machine that it runs on. */
#include "cmd/cmd.h"

/* A page has at most this many points in time, however long the recording is. */
#define PAGE_SLOTS	512

struct report {
	const struct options *opt;
	struct recording *recording;
	double interval;	/* that frames are merged to; 0 for none */
	bool prepared;		/* for the recording's present columns */
	struct schema schema;
	struct ranking ranking;
	struct merge merge;
	struct view view;
	struct timeline timeline;
	struct trace trace;
	struct sink sink;
};

static void prepare(struct report *r)
{
	r->schema = r->recording->schema;
	show_chosen_columns(&r->schema, r->opt, r->recording->lines.path);
	if (!r->opt->nr_events && (r->opt->style == TABLE || r->opt->style == HTML)) {
		hide_details(&r->schema);
		if (r->opt->sort && shown_column(&r->recording->schema, r->opt->sort) >= 0)
			show_column(&r->schema, r->opt->sort, r->recording->lines.path);
	}
	/* A track's height must not depend on the length of an interval. */
	if (r->opt->rate || r->opt->style == TRACE)
		show_as_rates(&r->schema);
	r->ranking = choose_ranking(&r->schema, r->recording->frame.by_user, r->opt);
	view_free(&r->view);
	r->prepared = true;
}

static void put_frame(struct report *r, const struct frame *f)
{
	derive(&r->view, &r->schema, f);
	if (r->opt->style == HTML) {
		print_html(r->sink.stream, r->recording->header, &r->view, &r->ranking,
			   &r->timeline);
		return;
	}
	rank(&r->view, &r->ranking);
	if (r->opt->style == TRACE)
		trace_put(&r->trace, &r->view);
	sink_put(&r->sink, &r->view);
}

static void flush(struct report *r)
{
	if (r->merge.frames)
		put_frame(r, merge_result(&r->merge));
	merge_clear(&r->merge);
}

static void take_frame(struct report *r, const struct frame *f)
{
	if (!r->prepared)
		prepare(r);
	if (r->opt->style == HTML)
		timeline_add(&r->timeline, &r->schema, f);
	if (!r->interval) {
		put_frame(r, f);
		return;
	}
	merge_add(&r->merge, &r->schema, f);
	/* Frames are never quite as long as was asked, so end at the nearest. */
	if (r->merge.frame.seconds + f->seconds / 2 >= r->interval)
		flush(r);
}

static void end_run(struct report *r, enum arrival why)
{
	if (why == COLUMNS_END && r->opt->style == HTML && r->merge.frames)
		die("%s:%ld: this run has other columns, and a page needs one set; split the file "
		    "here", r->recording->lines.path, r->recording->lines.number);
	if (why != RUN_ENDS || isfinite(r->interval))
		flush(r);
	if (r->opt->style == TRACE)
		trace_pause(&r->trace);
	r->prepared &= why == RUN_ENDS;
}

int cmd_report(struct setup *s, const struct options *opt)
{
	struct report report = { opt, .timeline.capacity = PAGE_SLOTS }, *r = &report;
	const char *origins;
	enum arrival what;

	if (!opt->nr_words)
		die("report needs a recording: l2stat report FILE");
	if (opt->style == HTML && !html_is_built_in())
		die("--html needs the plotting library dygraphs, which this l2stat was built "
		    "without; install libjs-dygraphs or set DYGRAPHS=FOLDER, and build it again");
	if (opt->style == HTML && opt->interval)
		die("--interval does not go with --html, which chooses its own");
	if ((opt->style == HTML || opt->style == TRACE) && !opt->output && isatty(STDOUT_FILENO))
		die("this is not for a terminal; give -o FILE");
	refuse_to_overwrite(opt, opt->words[0]);
	r->recording = recording_open(opt->words[0], &opt->clusters);
	r->interval = opt->interval ?: opt->style == TABLE || opt->style == HTML ? INFINITY : 0;
	r->sink = (struct sink){ opt->style, .stream = draft_open(opt->output) };
	r->sink.terminal = isatty(fileno(r->sink.stream));
	origins = json_string_value(json_member(r->recording->header, "origins"));
	if (origins && opt->style == TABLE)
		note("%s", origins);

	if (opt->style == TRACE)
		trace_begin(&r->trace, r->sink.stream);
	do {
		what = recording_next(r->recording);
		if (what == FRAME)
			take_frame(r, &r->recording->frame);
		else
			end_run(r, what);
	} while (what != FILE_ENDS && !ferror(r->sink.stream));
	if (opt->style == TRACE)
		trace_end(&r->trace);
	draft_keep(r->sink.stream, opt->output);
	return 0;
}
