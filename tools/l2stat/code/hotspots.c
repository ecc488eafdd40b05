// SPDX-License-Identifier: GPL-2.0-only
/* Adding up a profile's samples by function, and within each by source line and by callers. */
#include "code/code.h"

/* A thread counts as busy with this share of the weight. */
#define BUSY_SHARE	0.1
#define CALLER_DEPTH	3

struct weighted_place {
	struct place place;
	double weight;
};

struct weighted_thread {
	uint64_t tid;
	double weight;
};

struct reader {
	struct script script;
	struct hotspots *result;
	void *functions, *threads;	/* a tree, and a map */
	const char *event;
	double least;
	/* The call chain that is being read. */
	const char *command;
	struct hotspot *leaf;
	double period;
	char *callers;
	int depth;
};

static int by_name(const void *a, const void *b)
{
	const struct hotspot *x = a, *y = b;

	return strcmp(x->function, y->function) ?: strcmp(x->command, y->command);
}

static int by_place(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct place));
}

/* perf calls a function [unknown] if its file has no symbols, and then the file says more. */
static char *function_in(char *text)
{
	char *file = strstr(text, " (/") ?: strstr(text, " ([");

	if (!file)
		return printable(text);
	*file = '\0';
	if (strcmp(text, "[unknown]") || file[2] != '/')
		return printable(text);
	file[strlen(file + 1)] = '\0';
	return printable(strrchr(file + 1, '/') + 1);
}

static struct hotspot *hotspot_for(struct reader *r, const char *command, char *function)
{
	struct hotspot key = { (char *)command, function };
	struct hotspot *h = tree_find(&r->functions, &key, by_name);

	if (h)
		return h;
	h = must(malloc(sizeof(*h)));
	*h = (struct hotspot){ must(strdup(command)), must(strdup(function)) };
	tree_add(&r->functions, h, by_name);
	*APPEND(r->result->all, r->result->n) = h;
	return h;
}

static void weigh_thread(struct reader *r, pid_t tid, double weight)
{
	struct weighted_thread *t = map_find(&r->threads, tid);

	if (!t) {
		t = must(calloc(1, sizeof(*t)));
		t->tid = tid;
		map_put(&r->threads, t);
	}
	t->weight += weight;
}

/* PERIOD [EVENT:] IP FUNCTION (FILE) */
static void take_sample(struct script *s, pid_t pid, pid_t tid, char *rest)
{
	struct reader *r = container_of(s, struct reader, script);
	double period = strtod(rest, &rest);
	struct weighted_place key = {}, *known;
	struct hotspot *h;
	uint64_t ip;

	if (r->event) {
		rest += strspn(rest, " ");
		if (strncmp(rest, r->event, strlen(r->event)))
			return;
		rest += strcspn(rest, " ");
	}
	ip = strtoull(rest, &rest, 16);
	if (*rest != ' ')
		return;
	h = hotspot_for(r, spaces_thread_name(&s->spaces, tid), function_in(rest + 1));
	h->in_kernel = ip >> 63;
	h->weight += period;
	r->result->weight += period;
	r->result->samples++;
	weigh_thread(r, tid, period);

	key.place = spaces_locate(&s->spaces, space_of(&s->spaces, pid), ip);
	known = tree_find(&h->places, &key, by_place);
	if (!known) {
		known = memcpy(must(malloc(sizeof(key))), &key, sizeof(key));
		tree_add(&h->places, known, by_place);
	}
	known->weight += period;
}

/* Takes @text over. */
static void add_weight(struct hot_line **lines, int *n, char *text, double weight)
{
	int at = 0;

	while (at < *n && strcmp((*lines)[at].line, text))
		at++;
	if (at == *n)
		APPEND(*lines, *n)->line = text;
	else
		free(text);
	(*lines)[at].weight += weight;
}

/* A sample is a line with its period, a line for each function from the leaf on, and a blank. */
static void take_chain(struct script *s, pid_t pid, pid_t tid, char *rest)
{
	struct reader *r = container_of(s, struct reader, script);
	char *function;

	if (*rest != '\t') {
		if (r->callers)
			add_weight(&r->leaf->callers, &r->leaf->nr_callers, r->callers, r->period);
		r->callers = NULL;
		r->depth = 0;
		r->period = atof(rest);
		r->command = spaces_thread_name(&s->spaces, tid);
		return;
	}
	strtoull(rest, &rest, 16);
	function = function_in(rest + !!*rest);
	if (!r->depth++)
		r->leaf = tree_find(&r->functions,
				    &(struct hotspot){ (char *)r->command, function }, by_name);
	/* perf takes the link register for the first caller, but it may point into the leaf. */
	else if (r->leaf && r->leaf->weight >= r->least && r->depth <= 1 + CALLER_DEPTH &&
		 (r->callers || strcmp(function, r->leaf->function)))
		join_text(&r->callers, " < ", function);
}

static void add_line(void *item, void *hotspot)
{
	const struct weighted_place *p = item;
	char *line = p->place.image ? image_line(p->place.image, p->place.address) : NULL;
	struct hotspot *h = hotspot;

	if (line)
		add_weight(&h->lines, &h->nr_lines, line, p->weight);
}

static void count_busy(void *item, void *hotspots)
{
	struct hotspots *h = hotspots;

	h->busy_threads += ((struct weighted_thread *)item)->weight >= BUSY_SHARE * h->weight;
}

static int heaviest_first(double a, double b)
{
	return (a < b) - (a > b);
}

static int by_weight(const void *a, const void *b)
{
	const struct hotspot *x = *(struct hotspot *const *)a, *y = *(struct hotspot *const *)b;

	return heaviest_first(x->weight, y->weight) ?: by_name(x, y);
}

static int by_line_weight(const void *a, const void *b)
{
	const struct hot_line *x = a, *y = b;

	return heaviest_first(x->weight, y->weight) ?: strcmp(x->line, y->line);
}

/* Call chains need a pass of their own, since perf prints their addresses in another way. */
int hotspots_read(struct hotspots *h, struct process *p, const char *data, const char *event,
		  bool callers, double least)
{
	struct reader r = { { .spaces.live = true, .take = take_sample }, h, .event = event };
	const char *fields = event ? "pid,tid,period,event,ip,sym,dso" :
				     "pid,tid,period,ip,sym,dso";

	*h = (struct hotspots){};
	if (script_read(&r.script, p, data, fields, (char *[]){ "--hide-call-graph", NULL }))
		return -1;
	r.least = least * h->weight;
	r.script = (struct script){ .spaces.live = true, .take = take_chain };
	if (callers && script_read(&r.script, p, data, fields, (char *[]){ "--no-inline", NULL }))
		return -1;
	if (h->n)
		qsort(h->all, h->n, sizeof(*h->all), by_weight);
	for (int i = 0; i < h->n && h->all[i]->weight >= r.least; i++) {
		struct hotspot *spot = h->all[i];

		tree_walk(spot->places, add_line, spot);
		if (spot->nr_lines)
			qsort(spot->lines, spot->nr_lines, sizeof(*spot->lines), by_line_weight);
		if (spot->nr_callers)
			qsort(spot->callers, spot->nr_callers, sizeof(*spot->lines),
			      by_line_weight);
	}
	tree_walk(r.threads, count_busy, h);
	return 0;
}
