// SPDX-License-Identifier: GPL-2.0-only
/*
 * Adding up samples of loads and stores by cache line. A line is contended if it keeps going from
 * one thread to another while it is being written. That needs only the order of the samples, so it
 * does not depend on whether perf knows where this core's loads were answered.
 */
#include <linux/perf_event.h>

#include "code/code.h"

/* Data that is set up by one thread and then used by another changes hands once or twice. */
#define ENOUGH_HANDOVERS	8
#define SOME_HANDOVERS		3
#define ENOUGH_PEER_LOADS	16
#define ENOUGH_SAMPLES		500
/* Samples that are more seconds apart than this show no fight. */
#define WINDOW			0.1
#define FEW_LINES		65536

/* From linux/perf_event.h, which has this bit only from Linux 6.1. */
#define SNOOPX_PEER		0x02

struct reader {
	struct script script;
	struct contention *result;
	void *lines, *threads;		/* a tree, and a map */
	long nr_lines, nr_kept;		/* now, and after idle lines were last forgotten */
	double first_time;
};

struct sample {
	struct touch touch;
	union perf_mem_data_src source;
	uint64_t latency;
};

static int order(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int by_place(const void *a, const void *b)
{
	const struct cache_line *x = a, *y = b;

	return order(x->number, y->number) ?: order(x->owner, y->owner);
}

static int by_thread_and_code(const void *a, const void *b)
{
	const struct touch *x = a, *y = b;

	return x->tid - y->tid ?: x->offset - y->offset ?: order(x->ip, y->ip);
}

/* Processes that share memory may each have it at another address. */
static struct cache_line *line_at(struct reader *r, const struct space *space, uint64_t address)
{
	const struct mapping *m = space_find(space, address);
	struct cache_line key = { space->number, address / LINE_SIZE }, *line;

	if (m && m->shared_file)
		key = (struct cache_line){ m->shared_file,
					   (address - m->start + m->offset) / LINE_SIZE };
	line = tree_find(&r->lines, &key, by_place);
	if (line)
		return line;
	line = memcpy(must(malloc(sizeof(key))), &key, sizeof(key));
	tree_add(&r->lines, line, by_place);
	r->nr_lines++;
	return line;
}

/* A record has no width, and it can call an atomic a load, so the instruction is asked. */
static struct touch *touch_for(struct reader *r, struct cache_line *line, const struct sample *s)
{
	struct touch *t = tree_find(&line->tree, &s->touch, by_thread_and_code);
	uint32_t instruction;
	struct place code;

	if (t)
		return t;
	t = memcpy(must(malloc(sizeof(*t))), &s->touch, sizeof(*t));
	tree_add(&line->tree, t, by_thread_and_code);
	code = spaces_locate(&r->script.spaces, t->space, t->ip);
	if (code.image && image_instruction(code.image, code.address, &instruction))
		t->access = access_of(instruction);
	t->access.width = MIN(t->access.width ?: 1, LINE_SIZE - t->offset);
	t->access.writes |= !!(s->source.mem_op & PERF_MEM_OP_STORE);
	return t;
}

static void add_load(struct contention *c, struct cache_line *line, const struct sample *s)
{
	const uint64_t l1_hit = PERF_MEM_LVL_L1 | PERF_MEM_LVL_HIT;
	bool peer = s->source.mem_snoopx & SNOOPX_PEER || s->source.mem_snoop & PERF_MEM_SNOOP_HITM;
	bool slow = peer || (s->source.mem_lvl > PERF_MEM_LVL_NA &&
			     (s->source.mem_lvl & l1_hit) != l1_hit);

	line->loads++;
	line->slow_loads += slow;
	line->slow_cycles += slow ? s->latency : 0;
	line->peer_loads += peer;
	line->peer_cycles += peer ? s->latency : 0;
	c->peer_loads += peer;
}

/* Threads that take turns on one CPU, or that follow each other in time, do not wait for a line. */
static void follow_holder(struct script *s, struct cache_line *line, const struct touch *t)
{
	if (line->holder != t->tid) {
		line->handovers += line->holder && (s->cpu < 0 || s->cpu != line->holder_cpu) &&
				   (line->holder_wrote || t->access.writes) &&
				   s->time - line->last_time < WINDOW &&
				   !spaces_has_exited(&s->spaces, line->holder);
		line->holder = t->tid;
		line->holder_wrote = false;
	}
	line->holder_cpu = s->cpu;
	line->holder_wrote |= t->access.writes;
	line->last_time = s->time;
}

struct sweep {
	double before;
	struct cache_line **idle;
	int n;
};

static void find_idle(void *item, void *sweep)
{
	struct cache_line *line = item;
	struct sweep *s = sweep;

	if (!line->handovers && line->samples < SOME_HANDOVERS && line->last_time < s->before)
		*APPEND(s->idle, s->n) = line;
}

/* A program that streams has a new line in nearly every sample, and those lines never matter. */
static void forget_idle_lines(struct reader *r)
{
	struct sweep s = { r->script.time - WINDOW };

	tree_walk(r->lines, find_idle, &s);
	for (int i = 0; i < s.n; i++) {
		tree_delete(&r->lines, s.idle[i], by_place);
		tree_clear(&s.idle[i]->tree, free);
		free(s.idle[i]);
	}
	free(s.idle);
	r->nr_lines -= s.n;
	r->nr_kept = r->nr_lines;
}

/* ADDRESS SOURCE |the source in words| LATENCY IP */
static bool parse_sample(char *text, struct sample *s)
{
	char *last;

	s->touch.address = strtoull(text, &text, 16);
	s->source.val = strtoull(text, &text, 16);
	for (last = text + strlen(text); last > text && last[-1] == ' ';)
		*--last = '\0';
	last = strrchr(text, ' ');
	if (!last)
		return false;
	s->touch.ip = strtoull(last, NULL, 16);
	while (last > text && *last == ' ')
		*last-- = '\0';
	s->latency = strtoull(strrchr(text, ' ') ?: text, NULL, 10);
	s->touch.offset = s->touch.address % LINE_SIZE;
	return s->touch.address && s->source.mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE);
}

static void take_sample(struct script *script, pid_t pid, pid_t tid, char *rest)
{
	struct reader *r = container_of(script, struct reader, script);
	struct contention *c = r->result;
	struct sample s = { .touch.tid = tid };
	struct cache_line *line;
	struct touch *t;

	/* The kernel's addresses have the top bit set. */
	if (tid <= 0 || !parse_sample(rest, &s) || s.touch.ip >> 63)
		return;
	s.touch.space = space_of(&script->spaces, pid);
	line = line_at(r, s.touch.space, s.touch.address);
	t = touch_for(r, line, &s);
	t->samples++;
	line->samples++;
	r->first_time = c->samples++ ? r->first_time : script->time;
	c->ordered |= script->time != r->first_time;
	c->writes += t->access.writes;
	if (!(s.source.mem_op & PERF_MEM_OP_STORE))
		add_load(c, line, &s);
	follow_holder(script, line, t);
	if (r->nr_lines > 2 * r->nr_kept + FEW_LINES)
		forget_idle_lines(r);
	if (!map_find(&r->threads, tid)) {
		map_put(&r->threads, memcpy(must(malloc(sizeof(uint64_t))), &(uint64_t){ tid },
					    sizeof(uint64_t)));
		c->threads++;
	}
}

/* perf's latency filter drops quick stores. Then only loads that peers keep answering are left. */
static bool has_hidden_writer(const struct contention *c, const struct cache_line *line)
{
	return c->may_be_filtered && line->peer_loads >= ENOUGH_PEER_LOADS &&
	       2 * line->peer_loads >= line->loads;
}

static void judge_line(void *item, void *reader)
{
	struct cache_line *line = item;
	struct reader *r = reader;
	struct contention *c = r->result;
	bool contended = line->handovers >= ENOUGH_HANDOVERS || has_hidden_writer(c, line);

	if (contended && describe_line(line, &r->script.spaces))
		*APPEND(c->lines, c->n) = line;
	else
		c->doubtful_lines += contended || (line->handovers >= SOME_HANDOVERS &&
						   line->handovers * 1000 > c->samples);
}

static int worst_first(const void *a, const void *b)
{
	const struct cache_line *x = *(struct cache_line *const *)a;
	const struct cache_line *y = *(struct cache_line *const *)b;

	return order(y->slow_cycles + y->handovers, x->slow_cycles + x->handovers) ?:
	       by_place(x, y);
}

int contention_read(struct contention *c, struct process *p, const char *data, bool just_recorded)
{
	struct reader r = { { .spaces.live = just_recorded, .take = take_sample }, c };

	*c = (struct contention){};
	/* Without this choice, perf makes several samples of each record. */
	if (script_read(&r.script, p, data, "pid,tid,cpu,time,addr,data_src,weight,ip",
			(char *[]){ "--itrace=M", "--hide-call-graph", "--show-switch-events",
				    NULL }))
		return -1;
	c->may_be_filtered = !just_recorded && c->writes * 100 < c->samples;
	tree_walk(r.lines, judge_line, &r);
	if (c->n)
		qsort(c->lines, c->n, sizeof(*c->lines), worst_first);
	map_clear(&r.threads);
	return 0;
}

char *contention_doubt(const struct contention *c)
{
	if (c->samples < ENOUGH_SAMPLES)
		return format("%ld samples of loads and stores are too few; let the program run "
			      "for longer, or give a shorter --period", c->samples);
	if (!c->ordered)
		return format("the samples have no times, so their order is not known; record with "
			      "ts_enable=1, as 'l2stat sharing -- COMMAND' does");
	if (c->may_be_filtered && (c->doubtful_lines || !c->writes))
		return format("the recording has almost no stores, as when perf's latency filter "
			      "drops them; record with 'l2stat sharing -- COMMAND'");
	if (c->doubtful_lines)
		return format("%ld line%s changed hands too seldom to be judged; let the program "
			      "run for longer, or give a shorter --period", c->doubtful_lines,
			      c->doubtful_lines == 1 ? "" : "s");
	return NULL;
}
