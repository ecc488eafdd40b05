// SPDX-License-Identifier: GPL-2.0-only
/* A comparison as a table, Markdown, CSV or JSON. */
#include <ctype.h>

#include "sink/sink.h"

#define NR_CELLS	7
#define STDDEV		3	/* its place among the titles */

static const char *const titles[NR_CELLS] = {
	"name", "of", "mean", "stddev", "change", "95% interval", "finding"
};

static const char *const findings[] = {
	[UNDECIDED] = "too few values", [NO_DIFFERENCE] = "no difference", [MORE] = "more",
	[LESS] = "less", [HIDDEN_BY_PHASES] = "inconclusive",
};

static const char legend[] = "~ estimated: counted for only part of the time, or in only some runs";

static bool is_number(int cell)
{
	return cell >= 2 && cell <= 5;
}

/* A change and its interval are shown alike. */
static bool is_in_percent(const struct change *c)
{
	return isfinite(c->finding == UNDECIDED ? c->percent.value : c->percent.low);
}

static char *interval_text(const struct change *c)
{
	bool percent = is_in_percent(c);
	const struct interval *i = percent ? &c->percent : &c->difference;
	char *text, *high;

	if (c->finding == UNDECIDED)
		return format("-");
	text = change_text(i->low, percent);
	high = change_text(i->high, percent);
	join_text(&text, " to ", high);
	free(high);
	return text;
}

/* The worst judgement of that line, or NULL if no rule is about it. */
static const struct judgement *judgement_of(const struct comparison *c, int subject, int measure)
{
	const struct judgement *worst = NULL;

	for (int i = 0; i < c->nr_judgements; i++) {
		const struct judgement *j = &c->judgements[i];

		if (j->subject == subject && (!worst || j->result > worst->result) &&
		    same_name(j->rule->name, c->subjects->measures[measure].name))
			worst = j;
	}
	return worst;
}

char *judgement_text(const struct comparison *c, const struct judgement *j)
{
	return format("%s: the rule '%s' for %s: %s", result_name(j->result), j->rule->text,
		      c->subjects[j->subject].label, j->reason);
}

static char *amount_text(const char *mark, double value, bool brief)
{
	return brief && fabs(value) >= 100000 ? brief_number(mark, value) :
						number_text(mark, value);
}

static void fill_cells(const struct comparison *c, int subject, int measure, char **cells,
		       bool brief)
{
	const struct measure *m = &c->subjects[subject].measures[measure];
	const struct judgement *j = judgement_of(c, subject, measure);
	bool percent = is_in_percent(&m->change);

	cells[0] = subject ? format(" ") : format(*m->unit ? "%s(%s)" : "%s", m->name, m->unit);
	cells[1] = format("%s", c->subjects[subject].label);
	cells[2] = amount_text(m->estimated ? "~" : "", m->samples.n ? m->samples.mean : NAN,
			       brief);
	cells[3] = amount_text("", standard_deviation(&m->samples), brief);
	for (int i = 4; i < NR_CELLS && !subject; i++)
		cells[i] = format("%s", "");
	if (!subject)
		return;
	cells[4] = change_text(percent ? m->change.percent.value : m->change.difference.value,
			       percent);
	cells[5] = interval_text(&m->change);
	cells[6] = format("%s%s", findings[m->change.finding],
			  j && j->result == FAILED ? ", FAILED" : "");
}

static bool any_estimate(const struct comparison *c)
{
	for (const struct subject *s = c->subjects; s < c->subjects + c->n; s++)
		for (int i = 0; i < s->n; i++)
			if (s->measures[i].estimated && s->measures[i].samples.n)
				return true;
	return false;
}

static void put_sample_count(FILE *out, const struct subject *s)
{
	fprintf(out, " (%ld %s)\n", s->nr_samples,
		s->in_stretches ? s->nr_samples == 1 ? "stretch" : "stretches" : "runs");
}

/* The column @left_out may be NR_CELLS, for none. */
static struct grid build_table(const struct comparison *c, int width, int left_out)
{
	struct grid grid = { width, 2 };
	char *cells[NR_CELLS];

	for (int i = 0; i < NR_CELLS; i++)
		if (i != left_out)
			grid_title(&grid, format("%s", titles[i]), is_number(i));
	for (int m = 0; m < c->subjects->n; m++) {
		for (int s = 0; s < c->n; s++) {
			fill_cells(c, s, m, cells, width);
			for (int i = 0; i < NR_CELLS; i++) {
				if (i == left_out)
					free(cells[i]);
				else
					grid_cell(&grid, cells[i]);
			}
		}
	}
	return grid;
}

static void print_as_table(FILE *out, const struct comparison *c)
{
	int width = terminal_width(fileno(out));
	struct grid grid = build_table(c, width, NR_CELLS);

	for (int s = 0; s < c->n; s++) {
		fprintf(out, "%s: %s", c->subjects[s].label, c->subjects[s].name);
		put_sample_count(out, &c->subjects[s]);
	}
	fprintf(out, "Counted: %s\n\n", c->scope);
	/* The interval says more than the deviation does, and the finding must stay in its row. */
	if (width && grid_least_width(&grid) > width) {
		grid_free(&grid);
		grid = build_table(c, width, STDDEV);
	}
	grid_print(&grid, out);
	if (any_estimate(c))
		fprintf(out, "%s\n", legend);
	for (int i = 0; i < c->nr_judgements; i++) {
		char *text = judgement_text(c, &c->judgements[i]);

		fputs(i ? "" : "\n", out);
		put_wrapped(out, text, 2, width);
		free(text);
	}
}

/* In a code span nothing is markup, a link or a mention. Its fence must be the longest. */
static void put_code_span(FILE *out, const char *text)
{
	size_t fence = 1;

	for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
		fence = MAX(fence, strspn(at, "`") + 1);
	for (size_t i = 0; i < fence; i++)
		fputc('`', out);
	fprintf(out, fence > 1 ? " %s " : "%s", text);
	for (size_t i = 0; i < fence; i++)
		fputc('`', out);
}

/* Within a word, '_' is no markup. Nor is '.' within a number. */
static void put_markdown(FILE *out, const char *text)
{
	for (const unsigned char *c = (void *)text; *c; c++) {
		bool inside = c > (unsigned char *)text && isalnum(c[-1]) && isalnum(c[1]);

		if (*c < 0x80 && ispunct(*c) && !strchr("%()+,-/", *c) && !(*c == '_' && inside) &&
		    !(*c == '.' && isdigit(c[1])))
			fputc('\\', out);
		fputc(*c, out);
	}
}

static void put_markdown_remarks(FILE *out, const struct comparison *c)
{
	for (int i = 0; i < c->nr_judgements; i++) {
		const struct judgement *j = &c->judgements[i];

		fprintf(out, "%s- **%s**: the rule ", i ? "" : "\n", result_name(j->result));
		put_code_span(out, j->rule->text);
		fputs(" for ", out);
		put_markdown(out, c->subjects[j->subject].label);
		fputs(": ", out);
		put_markdown(out, j->reason);
		fputc('\n', out);
	}
	for (int i = 0; i < c->nr_warnings; i++) {
		fputs(i ? "- " : "\nWarnings:\n\n- ", out);
		put_markdown(out, c->warnings[i]);
		fputc('\n', out);
	}
}

static void print_as_markdown(FILE *out, const struct comparison *c)
{
	char *cells[NR_CELLS];

	for (int s = 0; s < c->n; s++) {
		fputs("- **", out);
		put_markdown(out, c->subjects[s].label);
		fputs("**: ", out);
		put_code_span(out, c->subjects[s].name);
		put_sample_count(out, &c->subjects[s]);
	}
	fprintf(out, "- Counted: %s\n", c->scope);
	for (int i = 0; i < NR_CELLS; i++)
		fprintf(out, "%s %s |", i ? "" : "\n|", titles[i]);
	for (int i = 0; i < NR_CELLS; i++)
		fprintf(out, "%s%s|", i ? "" : "\n|", is_number(i) ? "--:" : ":--");
	for (int m = 0; m < c->subjects->n; m++) {
		for (int s = 0; s < c->n; s++) {
			fill_cells(c, s, m, cells, false);
			for (int i = 0; i < NR_CELLS; i++) {
				fputs(i ? " " : "\n| ", out);
				put_markdown(out, cells[i]);
				fputs(" |", out);
				free(cells[i]);
			}
		}
	}
	fputc('\n', out);
	if (any_estimate(c))
		fprintf(out, "\n\\%s\n", legend);
	put_markdown_remarks(out, c);
}

static void set_number(json_t *record, const char *key, double value)
{
	json_object_set_new(record, key, isfinite(value) ? json_real(value + 0.0) : json_null());
}

static void set_interval(json_t *record, const char *key, const struct interval *i)
{
	char longer[32];

	set_number(record, key, i ? i->value : NAN);
	snprintf(longer, sizeof(longer), "%s_low", key);
	set_number(record, longer, i ? i->low : NAN);
	snprintf(longer, sizeof(longer), "%s_high", key);
	set_number(record, longer, i ? i->high : NAN);
}

/* CSV and JSON have the same fields. */
static json_t *record_of(const struct comparison *c, int subject, int measure)
{
	const struct measure *m = &c->subjects[subject].measures[measure];
	const struct judgement *j = judgement_of(c, subject, measure);
	const struct samples *s = &m->samples;
	json_t *r = must(json_pack("{ss#,ss,ss,ss,sI,sb}", "of", &(char){ 'A' + subject }, 1,
				   "subject", c->subjects[subject].name, "name", m->name,
				   "unit", m->unit, "samples", (json_int_t)s->n,
				   "estimated", m->estimated));

	set_number(r, "mean", s->n ? s->mean : NAN);
	set_number(r, "stddev", standard_deviation(s));
	set_number(r, "min", s->n ? s->least[0] : NAN);
	set_number(r, "max", s->n ? s->most[0] : NAN);
	set_interval(r, "difference", subject ? &m->change.difference : NULL);
	set_interval(r, "percent", subject ? &m->change.percent : NULL);
	json_object_set_new(r, "finding",
			    subject ? json_string(findings[m->change.finding]) : json_null());
	json_object_update_new(r,
			       json_pack("{ss?,ss,ss?,ss?,ss?}",
					 "failed", j && j->result == FAILED ? j->rule->text : NULL,
					 "label", c->subjects[subject].label,
					 "rule", j ? j->rule->text : NULL,
					 "result", j ? result_name(j->result) : NULL,
					 "reason", j ? j->reason : NULL));
	set_number(r, "runs_needed", j ? j->runs_needed : NAN);
	return r;
}

static void put_csv_line(FILE *out, json_t *record, bool keys)
{
	const char *key;
	json_t *value;
	int n = 0;

	json_object_foreach(record, key, value) {
		fputs(n++ ? "," : "", out);
		if (keys || json_is_string(value))
			put_csv(out, keys ? key : json_string_value(value));
		else if (json_is_boolean(value))
			fprintf(out, "%d", json_is_true(value));
		else if (json_is_number(value))
			fprintf(out, "%.15g", json_number_value(value));
	}
	fputc('\n', out);
}

void print_comparison(FILE *out, const struct comparison *c, enum style style)
{
	if (style == TABLE || style == MARKDOWN) {
		(style == TABLE ? print_as_table : print_as_markdown)(out, c);
		return;
	}
	for (int m = 0; m < c->subjects->n; m++) {
		for (int s = 0; s < c->n; s++) {
			json_t *record = record_of(c, s, m);

			if (style == JSON) {
				put_json_line(out, record, 15);
				continue;
			}
			if (!m && !s)
				put_csv_line(out, record, true);
			put_csv_line(out, record, false);
			json_decref(record);
		}
	}
}
