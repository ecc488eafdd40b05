// SPDX-License-Identifier: GPL-2.0-only
/* The answers of "l2stat why", on one screen or as one line of JSON. */
#include "sink/sink.h"

#define MOST_ROWS	3
#define LEAST_SHARE	0.02
#define INDENT		3

static const char *const verdicts[] = {
	[UNSURE] = "unsure", [CACHE] = "cache", [ELSEWHERE] = "elsewhere",
};

bool neighbours_are_to_blame(const struct answers *a)
{
	return a->diagnosis.verdict == CACHE && a->own_share < 0.5 && !a->may_share_data;
}

static int functions_shown(const struct hotspots *h)
{
	int n = 0;

	while (n < MIN(h->n, MOST_ROWS) && h->all[n]->weight >= LEAST_SHARE * h->weight)
		n++;
	return n;
}

static void __printf(3, 4) say(FILE *out, int width, const char *fmt, ...)
{
	char *text = FORMATTED(fmt), *line = format("%*s%s", INDENT, "", text);

	put_wrapped(out, printable(line), INDENT, width);
	free(line);
	free(text);
}

static char *value_text(const struct answers *a, const char *name, int decimals)
{
	const struct view *v = a->view;
	int column = shown_column(v->schema, name);
	double value = value_named(v, &v->total, name);

	if (column < 0 || isnan(value))
		return format("-");
	return format("%s%.*f%s", v->schema->columns[column].upper_bound ? "<" :
		      v->total.cells[column].estimated ? "~" : "", decimals, value,
		      v->schema->columns[column].unit);
}

static void print_verdict(FILE *out, const struct answers *a, int width)
{
	static const char *const answers[] = {
		[UNSURE] = "Unsure.", [CACHE] = "Yes, the cache is.",
		[ELSEWHERE] = "No, the time goes elsewhere.",
	};
	const struct diagnosis *d = &a->diagnosis;
	char *reasons = NULL;

	fprintf(out, "1. Is the cache the problem? %s\n", answers[d->verdict]);
	say(out, width, "memory_stall %s   ipc %s", value_text(a, MEMORY_STALL, 1),
	    value_text(a, "ipc", 2));
	say(out, width, "Misses per 1,000 instructions: L1 %s, L2 %s, shared cache %s",
	    value_text(a, "l1_mpki", 1), value_text(a, "l2_mpki", 1), value_text(a, "llc_mpki", 1));
	for (int i = 0; d->reasons[i]; i++)
		join_text(&reasons, " ", d->reasons[i]);
	say(out, width, "%s", reasons);
}

static void print_neighbours(FILE *out, const struct answers *a, int width)
{
	fprintf(out, "2. Is it this program or a neighbour? %s\n",
		isnan(a->own_share) ? "Not known." :
		a->diagnosis.verdict == ELSEWHERE ? "Neither." :
		neighbours_are_to_blame(a) ? "Probably a neighbour." :
		a->own_share < 0.5 && !a->may_share_data ? "Unsure." : "This program.");
	if (isnan(a->own_share)) {
		say(out, width, "%s", a->why_no_neighbours);
		return;
	}
	say(out, width, "%3.0f%% of the %s in its shared cache is this program's own",
	    100 * a->own_share, a->event);
	if (!a->nr_neighbours && a->own_share < 0.5)
		say(out, width, "The rest is from small tasks, or from outside this container.");
	for (int i = 0; i < MIN(a->nr_neighbours, MOST_ROWS - 1); i++) {
		const struct row *row = &a->neighbours[i].row;
		char *name = must(strdup(row->text));

		shorten_names(&name, 1, 40);
		if (row->kind == ROW_CGROUP)
			say(out, width, "%3.0f%% %s (%s)", 100 * a->neighbours[i].share, name,
			    row->command);
		else
			say(out, width, "%3.0f%% %s (pid %d)", 100 * a->neighbours[i].share, name,
			    row->id);
		free(name);
	}
}

static void print_functions(FILE *out, const struct answers *a, int width)
{
	const struct hotspots *h = &a->spots;
	bool any_line = false;

	if (a->why_no_functions) {
		fputs("3. Where? Not known.\n", out);
		say(out, width, "%s", a->why_no_functions);
		return;
	}
	for (int i = 0; i < functions_shown(h); i++)
		any_line |= h->all[i]->nr_lines;
	fprintf(out, "3. Where? %s\n",
		!functions_shown(h) ? "In many functions, and none stands out." :
		any_line ? "In these functions:" : !symbols_are_built_in() ? why_no_lines() :
		"In these functions, which have no debug information:");
	for (int i = 0; i < functions_shown(h); i++) {
		const struct hotspot *spot = h->all[i];
		char *function = must(strdup(spot->function));

		shorten_names(&function, 1, 40);
		say(out, width, "%3.0f%% %s%s%s", 100 * spot->weight / h->weight, function,
		    spot->nr_lines ? " at " : spot->in_kernel ? " in the kernel" : "",
		    spot->nr_lines ? spot->lines->line : "");
		free(function);
	}
}

static void print_screen(FILE *out, const struct answers *a)
{
	int width = terminal_width(fileno(out)) ?: USUAL_WIDTH;
	char *title = format("The counts are of %s only, over %.1f s%s.", a->target,
			     a->view->frame->seconds,
			     a->view->frame->user_mode_only ? ", in user mode" : "");

	put_wrapped(out, title, 2, width);
	free(title);
	print_verdict(out, a, width);
	print_neighbours(out, a, width);
	print_functions(out, a, width);
	fputs("4. What next?\n", out);
	say(out, width, "%s", a->advice);
	for (int i = 0; a->commands[i]; i++)
		put_command(out, "     ", a->commands[i], width);
}

static json_t *real_or_null(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

static json_t *encode_values(const struct view *v, json_t *estimated, json_t *bounds)
{
	json_t *values = must(json_pack("{sn,sn,sn,sn,sn}", MEMORY_STALL, "ipc", "l1_mpki",
					"l2_mpki", "llc_mpki"));

	for_each_shown_column(i, v->schema) {
		const struct column *c = &v->schema->columns[i];

		json_object_set_new(values, c->name,
				    real_or_null(value_named(v, &v->total, c->name)));
		if (v->total.cells[i].estimated)
			json_array_append_new(estimated, json_string(c->name));
		if (c->upper_bound)
			json_array_append_new(bounds, json_string(c->name));
	}
	return values;
}

json_t *encode_functions(const struct hotspots *h)
{
	json_t *functions = must(json_array());

	for (int i = 0; i < h->n && h->all[i]->weight >= LEAST_SHARE * h->weight; i++) {
		const struct hotspot *spot = h->all[i];

		json_array_append_new(functions,
				      json_pack("{ss,ss,sf,ss?}", "function", spot->function,
						"command", spot->command,
						"percent", 100 * spot->weight / h->weight,
						"line", spot->nr_lines ? spot->lines->line : NULL));
	}
	return functions;
}

static json_t *encode_neighbours(const struct answers *a)
{
	json_t *neighbours = must(json_array());

	for (const struct neighbour *n = a->neighbours; n && n < a->neighbours + a->nr_neighbours;
	     n++) {
		bool cgroup = n->row.kind == ROW_CGROUP;

		json_array_append_new(neighbours,
				      json_pack("{so?,ss?,ss?,si,sf}",
						"pid", cgroup ? NULL : json_integer(n->row.id),
						"cgroup", cgroup ? n->row.text : NULL,
						"command", command_of(&n->row),
						"cluster", n->row.cluster,
						"percent", 100 * n->share));
	}
	return neighbours;
}

static void print_json(FILE *out, const struct answers *a)
{
	json_t *estimated = must(json_array()), *bounds = must(json_array());
	json_t *values = encode_values(a->view, estimated, bounds), *reasons = must(json_array());
	char *next = NULL;

	for (int i = 0; a->diagnosis.reasons[i]; i++)
		json_array_append_new(reasons, json_text(a->diagnosis.reasons[i]));
	if (isnan(a->own_share))
		json_array_append_new(reasons, json_text(a->why_no_neighbours));
	if (a->why_no_functions)
		json_array_append_new(reasons, json_text(a->why_no_functions));
	for (int i = 0; a->commands[i]; i++)
		join_text(&next, "\n", a->commands[i]);
	put_json_line(out,
		      json_pack("{ss,so,so,so,so,so,so,so,sb,so,ss,sf,ss*}",
				"verdict", verdicts[a->diagnosis.verdict], "values", values,
				"estimated", estimated, "upper_bounds", bounds,
				"reasons", reasons, "functions", encode_functions(&a->spots),
				"neighbours", encode_neighbours(a),
				"own_percent", real_or_null(100 * a->own_share),
				"victim", neighbours_are_to_blame(a),
				"advice", json_text(a->advice), "next", next,
				"seconds", a->view->frame->seconds,
				"mode", a->view->frame->user_mode_only ? "user" : NULL), 6);
}

void print_answers(FILE *out, const struct answers *a, enum style style)
{
	(style == JSON ? print_json : print_screen)(out, a);
}
