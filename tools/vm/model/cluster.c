// SPDX-License-Identifier: GPL-2.0-only
/* What every family's counters do: count, wrap and raise the interrupt. */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "model.h"

static uint64_t to_next_flag(const struct counter *k)
{
	return k->flag_at_32 ? UINT32_MAX - (uint32_t)k->value : k->max - k->value;
}

void cluster_add(struct cluster *c, int counter, uint64_t n)
{
	struct counter *k = &c->counter[counter];

	if (n > to_next_flag(k))
		c->overflowed |= BIT(counter);
	k->value = (k->value + n) & k->max;
}

static void count(struct cluster *c, int origin, int code, uint64_t n)
{
	for_each_bit(i, c->running) {
		const struct counter *k = &c->counter[i];

		if (!(k->origins & BIT(origin)))
			continue;
		if (k->code == code || (vm->family->counts && vm->family->counts(k->code, code)))
			cluster_add(c, i, n);
	}
}

static bool line_level(const struct cluster *c)
{
	return c->stuck || c->other_flags || c->overflowed & c->unmasked;
}

/* With the big lock held. A cycle is one nanosecond of the virtual clock. */
void cluster_lock(struct cluster *c)
{
	int64_t now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);

	qemu_mutex_lock(&c->lock);
	for_each_bit(i, c->running)
		if (c->counter[i].code == CYCLES_CODE)
			cluster_add(c, i, now - c->clock);
	for (int i = 0; i < c->nr_steady; i++)
		count(c, c->steady[i].origin, c->steady[i].code,
		      now / SCALE_US - c->clock / SCALE_US);
	c->clock = now;
}

/* With the big lock held, which guards every cluster's line. */
static void update_line(struct cluster *c)
{
	bool level = false;

	if (c->line == line_level(c))
		return;
	c->line = !c->line;
	c->interrupts += c->line;
	for_each_cluster(other)
		level |= other->spi == c->spi && other->line && other->id != vm->live.dead_irq;
	qemu_set_irq(c->irq, level);
}

/* Make everything that follows from the registers true again. */
void cluster_unlock(struct cluster *c)
{
	uint64_t next_wrap = UINT64_MAX;
	uint32_t listening = 0;

	vm->family->decode(c);
	for_each_bit(i, c->running) {
		const struct counter *k = &c->counter[i];

		if (k->code == CYCLES_CODE)
			next_wrap = MIN(next_wrap, to_next_flag(k));
		else
			listening |= insn_kinds_for(k->code);
	}
	qatomic_set(&c->listening, listening);
	if (next_wrap < INT64_MAX / 2)
		timer_mod(c->timer, c->clock + next_wrap + 1);
	else
		timer_del(c->timer);
	update_line(c);
	qemu_mutex_unlock(&c->lock);
}

static void cycles_wrap(void *cluster)
{
	cluster_lock(cluster);
	cluster_unlock(cluster);
}

/* Taking the big lock for every event would starve the other CPUs. */
void cluster_event(struct cluster *c, int origin, int code, uint64_t n)
{
	bool changed;

	qemu_mutex_lock(&c->lock);
	count(c, origin, code, n);
	changed = c->line != line_level(c);
	qemu_mutex_unlock(&c->lock);

	if (changed) {
		BQL_LOCK_GUARD();
		qemu_mutex_lock(&c->lock);
		update_line(c);
		qemu_mutex_unlock(&c->lock);
	}
}

/* One select register for the whole cluster is the stricter reading. */
void check_selected(const struct core *core, const struct core *selected_by)
{
	if (selected_by != core)
		violation(core->cluster, "the select register was not written by this CPU");
	else if (!core->synchronized)
		violation(core->cluster, "no ISB between select and data");
}

void access_begin(struct cluster *c, bool write)
{
	if (c->id == vm->failed)
		violation(c, "firmware marks this unit as failed");
	cluster_lock(c);
	c->accesses++;
	c->writes += write;
	c->junk &= !write;
}

void access_end(struct cluster *c, int origin)
{
	int event = qatomic_read(&vm->access_event);

	if (event != PORT_OFF) {
		c->eventful++;
		vm->family->decode(c);
		update_line(c);
		count(c, origin, (int16_t)event, vm->access_events);
	}
	cluster_unlock(c);
	/* Junk is no reason to slow the guest down: a driver stops it with its first write. */
	if (!c->junk)
		insn_trace(c->listening);
}

/* The worst that firmware could leave: some flags set, the rest about to be. */
void cluster_junk(struct cluster *c)
{
	for (int i = 0; i < MAX_COUNTERS; i++) {
		struct counter *k = &c->counter[i];

		k->value = (junk() & 1 ? junk() : k->max - junk() % 1000) & k->max;
		if (k->max && (i == 0 || junk() & 1))
			c->overflowed |= BIT(i);
	}
	vm->family->junk(c);
	c->junk = true;
}

void cluster_init(struct cluster *c)
{
	qemu_mutex_init(&c->lock);
	c->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, cycles_wrap, c);
	if (vm->junk)
		cluster_junk(c);
}
