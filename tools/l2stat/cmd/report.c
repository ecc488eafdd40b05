// SPDX-License-Identifier: GPL-2.0-only
/* l2stat report: any view of a recording. It needs nothing of the machine that it runs on. */
#include "cmd/cmd.h"

struct report {
	const struct options *opt;
	struct recording *recording;
	const struct format *format;
	double interval;	/* that frames are merged to; 0 for none */
	bool prepared;		/* for the recording's present columns */
	struct schema schema;
	struct frame frame;
	struct merge merge;
	struct view view;
	struct timeline timeline;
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
	if (r->format->timeline)
		timeline_add(&r->timeline, &r->schema, f);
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

/* Returns the view of the whole recording. */
static struct view *put_timeline(struct report *r)
{
	struct schema rates = r->schema;

	show_as_rates(&rates);
	for (struct merge *slot = r->timeline.slots; slot < r->timeline.slots + r->timeline.n;
	     slot++) {
		derive(&r->view, &rates, merge_result(slot));
		r->format->put(&r->sink, r->sink.stream, &r->view, slot == r->timeline.slots);
		merge_clear(slot);
	}
	view_free(&r->view);
	derive(&r->view, &r->schema, merge_result(&r->merge));
	return &r->view;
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
	out = draft_open(opt->output);
	r->sink = (struct sink){
		r->format, .about = json_incref(r->recording->header), .stream = out,
		.terminal = isatty(fileno(out)),
	};
	origins = json_string_value(json_member(r->recording->header, "origins"));
	if (origins && opt->style == TABLE)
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
	if (r->format->end)
		r->format->end(&r->sink, out, r->format->timeline ? put_timeline(r) : NULL);
	draft_keep(out, opt->output);
	return 0;
}
