// SPDX-License-Identifier: GPL-2.0-only
/* Adding frames up. */
#include "derive/merge.h"

#define MAX_NOTES	16

struct sum {
	struct row row;
	uint64_t weight;	/* of the frame that its main command comes from */
	struct cell cells[];
};

/* Within a cluster: its total, its users, and then "other". */
static int row_order(const void *a, const void *b)
{
	const struct row *x = a, *y = b;

	if (x->cluster != y->cluster)
		return x->cluster - y->cluster;
	if (x->kind != y->kind)
		return (int)x->kind - (int)y->kind;
	if (x->id != y->id || x->kind == ROW_CLUSTER)
		return x->id - y->id;
	return strcmp(x->text ?: "", y->text ?: "");
}

static struct sum *sum_of(struct merge *m, const struct row *row)
{
	struct sum *sum = tree_find(&m->sums, row, row_order);

	if (sum)
		return sum;
	sum = must(malloc(sizeof(*sum) + m->columns * sizeof(struct cell)));
	sum->row = *row;
	sum->row.text = row->text ? must(strdup(row->text)) : NULL;
	sum->row.command = NULL;
	sum->weight = 0;
	for (int i = 0; i < m->columns; i++)
		sum->cells[i] = (struct cell){ NAN };
	tree_add(&m->sums, sum, row_order);
	return sum;
}

/* With no cluster PMU there is no total, and the users' parts make up the cluster's row. */
static struct sum *place_of(struct merge *m, const struct frame *f, const struct row *row)
{
	if (!m->without_users || !f->by_user || row->kind == ROW_CLUSTER)
		return sum_of(m, row);
	if (f->rows->kind == ROW_CLUSTER)
		return NULL;
	return sum_of(m, &(struct row){ ROW_CLUSTER, row->cluster, row->cluster, "" });
}

static void keep_note(struct frame *f, const char *note)
{
	for (int i = 0; i < f->nr_notes; i++)
		if (!strcmp(f->notes[i], note))
			return;
	if (f->nr_notes < MAX_NOTES)
		frame_add_note(f, must(strdup(note)));
	else if (f->nr_notes == MAX_NOTES)
		frame_add_note(f, format("there are more notes; report --csv prints them all"));
}

static void keep_command(struct sum *sum, const char *command, uint64_t weight)
{
	if (sum->row.kind != ROW_CGROUP || (sum->row.command && weight <= sum->weight))
		return;
	free(sum->row.command);
	sum->row.command = must(strdup(command));
	sum->weight = weight;
}

void merge_add_rows(struct merge *m, const struct schema *s, const struct frame *f,
		    const bool *wanted)
{
	struct sum **places = must(calloc(f->nr_rows + 1, sizeof(*places)));

	m->columns = s->n;
	m->frames++;
	for (int i = 0; i < f->nr_rows; i++)
		places[i] = wanted && !wanted[i] ? NULL : place_of(m, f, &f->rows[i]);
	for (const struct reading *r = f->readings; r && r < f->readings + f->nr_readings; r++) {
		if (!places[r->row])
			continue;
		add_reading(&places[r->row]->cells[r->column], r);
		if (f->rows[r->row].command)
			keep_command(places[r->row], f->rows[r->row].command, r->gained.count);
	}
	free(places);
	for (int i = 0; i < f->nr_notes; i++)
		keep_note(&m->frame, f->notes[i]);
	m->frame.time = f->time;
	m->frame.taken_at = f->taken_at;
	m->frame.seconds += f->seconds;
	m->frame.by_user = f->by_user && !m->without_users;
	m->frame.users = f->users;
	m->frame.aligned = f->aligned;
	m->frame.ending = f->ending;
	m->frame.status = f->status;
	m->frame.partial |= f->partial;
	m->frame.user_mode_only |= f->user_mode_only;
}

void merge_add(struct merge *m, const struct schema *s, const struct frame *f)
{
	merge_add_rows(m, s, f, NULL);
	if (!s->system || !f->system)
		return;
	m->system = m->system ?: must(calloc(1, sizeof(*m)));
	merge_add(m->system, s->system, f->system);
}

static void put_sum(void *item, void *merge)
{
	const struct sum *sum = item;
	struct merge *m = merge;
	struct frame *f = &m->frame;
	int row;

	row = frame_add_row(f, sum->row.kind, sum->row.id, sum->row.cluster, sum->row.text);
	frame_set_command(f, row, sum->row.command);
	for (int i = 0; i < m->columns; i++) {
		const struct cell *cell = &sum->cells[i];

		if (!isnan(cell->value)) {
			struct counts scaled = { fminl(cell->value, UINT64_MAX) };

			frame_add(f, row, i, scaled, NO_GAP);
			f->readings[f->nr_readings - 1].estimated = cell->estimated;
		}
		for (enum gap gap = NO_GAP + 1; gap < NR_GAPS; gap++)
			if (cell->gaps & 1 << gap)
				frame_add_gap(f, row, i, gap);
	}
}

const struct frame *merge_result(struct merge *m)
{
	frame_drop_rows(&m->frame);
	tree_walk(m->sums, put_sum, m);
	m->frame.system = m->system ? (struct frame *)merge_result(m->system) : NULL;
	return &m->frame;
}

struct stretch {
	int columns;
	double factor;
};

static void stretch_sum(void *item, void *stretch)
{
	const struct stretch *s = stretch;
	struct sum *sum = item;

	for (int i = 0; i < s->columns; i++)
		sum->cells[i].value = roundl(sum->cells[i].value * s->factor);
}

void merge_stretch(struct merge *m, double seconds)
{
	struct stretch stretch = { m->columns, seconds / m->frame.seconds };

	tree_walk(m->sums, stretch_sum, &stretch);
	m->frame.seconds = seconds;
	if (m->system)
		merge_stretch(m->system, seconds);
}

static void free_sum(void *sum)
{
	free(((struct sum *)sum)->row.text);
	free(((struct sum *)sum)->row.command);
	free(sum);
}

void merge_clear(struct merge *m)
{
	tree_clear(&m->sums, free_sum);
	if (m->system)
		merge_clear(m->system);
	free(m->system);
	m->frame.system = NULL;
	frame_free(&m->frame);
	*m = (struct merge){ m->without_users };
}
