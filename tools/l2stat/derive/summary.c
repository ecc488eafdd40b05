// SPDX-License-Identifier: GPL-2.0-only
/* The findings of a whole recording, in words. */
#include "derive/diagnosis.h"

/* A task with less than this share of the others' cycles is never named as the victim. */
#define NOTABLE_WORK	0.02

static void add(json_t *findings, char *sentence)
{
	json_array_append_new(findings, json_text(sentence));
	free(sentence);
}

static char *name_of(const struct row *row)
{
	if (row->kind != ROW_CGROUP)
		return format("%s (%s %d)", row->text, scope_name(row->kind), row->id);
	return format(row->command ? "The cgroup %s (%s)" : "The cgroup %s", row->text,
		      row->command);
}

static void add_verdict(json_t *findings, const char *subject, const struct evidence *e)
{
	struct diagnosis d = diagnose(e);
	char *text = format(d.verdict == CACHE ? "%s was slowed by the cache or by memory." :
			    d.verdict == ELSEWHERE ? "%s was not slowed by the cache." :
			    "%s may or may not have been slowed by the cache.", subject);

	for (int i = 0; d.reasons[i]; i++) {
		join_text(&text, " ", d.reasons[i]);
		free(d.reasons[i]);
	}
	add(findings, text);
}

/* Returns the line that has most of @column, or NULL. */
static const struct line *add_leader(json_t *findings, const struct view *v, int column)
{
	const struct line *leader = NULL;
	real_t sum = 0;
	char *name;

	for (int i = 0; i < v->nr_shown; i++)
		if (is_user(v, v->shown[i]) &&
		    v->shown[i]->cells[column].value > (leader ? leader->cells[column].value : 0))
			leader = v->shown[i];
	if (!leader)
		return NULL;
	for (const struct line *line = v->lines; line < v->lines + v->nr_lines; line++)
		if (is_user(v, line) && line->row->cluster == leader->row->cluster)
			sum += fmaxl(line->cells[column].value, 0);
	name = name_of(leader->row);
	add(findings, format("%s caused %.0Lf%% of the %s that the cores of cluster %d counted.",
			     name,
			     100 * leader->cells[column].value / sum,
			     v->schema->columns[column].name, leader->row->cluster));
	free(name);
	return leader;
}

static double suffering(const struct evidence *e)
{
	return isnan(e->stall) ? e->mpki[LAST_LEVEL] : e->stall;
}

/* Of those that share the leader's cache. */
static void add_victim(json_t *findings, const struct view *v, const struct line *leader)
{
	struct evidence worst = { .stall = 0 };
	const struct line *victim = NULL;
	double all = 0;
	char *name;

	for (const struct line *line = v->lines; line < v->lines + v->nr_lines; line++)
		if (is_user(v, line) && line != leader &&
		    line->row->cluster == leader->row->cluster)
			all += fmax(value_named(v, line, "cpu_cycles"), 0);
	for (const struct line *line = v->lines; line < v->lines + v->nr_lines; line++) {
		struct evidence e = evidence_of(v, line);

		if (is_user(v, line) && line != leader && line->row->id &&
		    line->row->cluster == leader->row->cluster &&
		    value_named(v, line, "cpu_cycles") > NOTABLE_WORK * all &&
		    !(e.instructions < ENOUGH_INSTRUCTIONS) && suffering(&e) > suffering(&worst)) {
			victim = line;
			worst = e;
		}
	}
	if (!victim)
		return;
	name = name_of(victim->row);
	join_text(&name, ", ", "which waited most of the others in that cluster,");
	add_verdict(findings, name, &worst);
	free(name);
}

json_t *summarise(const struct view *v, int ranked_by)
{
	json_t *findings = must(json_array());
	struct evidence e = evidence_of(v, &v->total);
	char *saturation = sign_of_saturation(v->system);
	const struct line *leader;

	if (v->frame->by_user) {
		leader = ranked_by < 0 || v->schema->columns[ranked_by].formula ? NULL :
			 add_leader(findings, v, ranked_by);
		if (leader)
			add_victim(findings, v, leader);
	} else if (v->nr_lines && (!isnan(e.stall) || !isnan(e.mpki[LAST_LEVEL]))) {
		add_verdict(findings, v->lines->row->kind == ROW_PID ? "The program" :
			    v->lines->row->kind == ROW_CGROUP ? "The cgroup" : "The machine's work",
			    &e);
	}
	if (saturation)
		add(findings, saturation);
	return findings;
}
