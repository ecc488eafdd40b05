// SPDX-License-Identifier: GPL-2.0-only
/* Checking a request, and turning it into claims on counters. */
#include <linux/bitfield.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "core.h"
#include "sample.h"

/* These would describe the task on the CPU that writes the sample. */
#define WRITERS_OWN	(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | \
			 PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_CGROUP | PERF_SAMPLE_AUX | \
			 PERF_SAMPLE_CODE_PAGE_SIZE)

/* Users can provoke these at will, so only dynamic debug shows them. */
#define refuse(err, why) ({ pr_debug("refused: " why "\n"); (err); })

static u64 format_bits(const struct l2c_family *family, const char *word)
{
	u64 bits = 0;

	for (const struct l2c_format *f = family->formats; f->name; f++)
		if (!strcmp(f->word, word))
			bits |= f->mask;
	return bits;
}

static int decode(const struct perf_event_attr *attr, const struct l2c_family *family,
		  bool per_core, struct l2c_selector *sel)
{
	u64 terms = L2C_CONFIG1_SOURCE | (per_core ? 0 : L2C_CONFIG1_SPREAD);

	if (attr->config & ~format_bits(family, "config") || attr->config1 & ~terms ||
	    attr->config2 & ~format_bits(family, "config2") || l2c_attr_config3(attr))
		return refuse(-EINVAL, "reserved config bits");

	*sel = (struct l2c_selector){ .cpu = L2C_ANY_CPU, .group = L2C_NO_GROUP };
	if (family->decode(attr->config, attr->config2, sel))
		return refuse(-EINVAL, "no such event");
	if (per_core && !sel->filterable)
		return refuse(-EINVAL, "the event belongs to no core");
	return 0;
}

static const struct l2c_named_event *find_named(const struct l2c_family *family, u16 code)
{
	for (const struct l2c_named_event *named = family->events; named->name; named++)
		if (named->code == code)
			return named;
	return NULL;
}

/* Not EINVAL, which makes perf shed unrelated features and try again. */
static int check_features(struct perf_event *event, bool per_core, bool names_task)
{
	const struct perf_event_attr *attr = &event->attr;
	bool sampling = is_sampling_event(event);

	/* exclude_guest and exclude_hv are ignored: perf sets them unasked. */
	if (attr->exclude_host || attr->precise_ip || attr->sigtrap || has_branch_stack(event))
		return refuse(-EOPNOTSUPP, "precise, branch, signal or host filtering");
	if ((attr->exclude_user || attr->exclude_kernel || attr->exclude_idle) &&
	    !(sampling && names_task))
		return refuse(-EOPNOTSUPP, "only samples of a task can be filtered by mode");
	if (sampling && !per_core && attr->sample_type & WRITERS_OWN)
		return refuse(-EOPNOTSUPP, "samples of a whole cluster are flat");
	return 0;
}

void l2c_event_free(struct l2c_event *ev)
{
	kfree(ev->sampler);
	kfree(ev);
}

/**
 * l2c_event_create() - check a request and set up event->pmu_private
 * @event: being opened
 * @unit: where it will count or, for l2core, any unit
 * @per_core: it is for l2core
 *
 * Return: 0, or an errno.
 */
int l2c_event_create(struct perf_event *event, const struct l2c_unit *unit, bool per_core)
{
	unsigned int source = FIELD_GET(L2C_CONFIG1_SOURCE, event->attr.config1);
	bool spread = event->attr.config1 & L2C_CONFIG1_SPREAD;
	const struct l2c_named_event *named;
	unsigned int nr_claims = 1;
	struct l2c_selector sel;
	struct l2c_event *ev;
	bool each_core;
	u64 data_src;
	int err;

	err = decode(&event->attr, unit->family, per_core, &sel);
	if (err)
		return err;
	named = find_named(unit->family, sel.code);
	if (l2c_data_source(source ?: named ? named->source : 0, &data_src))
		return refuse(-EINVAL, "no such data source");

	each_core = !per_core && is_sampling_event(event) && sel.filterable && unit->core_filter;
	err = l2c_may_open(event, named, per_core) ?:
	      check_features(event, per_core, per_core || each_core || spread);
	if (err)
		return err;

	if (each_core)
		nr_claims = cpumask_weight(&unit->cpus);
	ev = kzalloc(struct_size(ev, claims, nr_claims), GFP_KERNEL);
	if (!ev)
		return -ENOMEM;
	ev->event = event;
	ev->cpu = L2C_NO_CPU;
	ev->nr_claims = nr_claims;
	ev->claims[nr_claims - 1].last = true;
	l2c_for_each_claim(claim, ev) {
		if (each_core)
			sel.cpu = cpumask_next(sel.cpu, &unit->cpus);
		claim->owner = ev;
		claim->sel = sel;
	}

	err = is_sampling_event(event) ? l2c_sampler_create(ev, unit, data_src) : 0;
	if (err) {
		l2c_event_free(ev);
		return err;
	}
	event->pmu_private = ev;
	return 0;
}

static bool member_fits(struct perf_event *member, struct pmu *pmu, struct l2c_alloc *alloc,
			u32 present)
{
	struct l2c_event *ev = to_l2c_event(member);
	struct l2c_selector sel;

	if (member->pmu != pmu)
		return is_software_event(member);

	l2c_for_each_claim(claim, ev) {
		sel = claim->sel;
		/* All members of an l2core group are on one core, whichever it is. */
		if (l2c_is_core_pmu(pmu))
			sel.cpu = L2C_ANY_CPU;
		if (l2c_alloc_get(alloc, present, &sel, !ev->sampler) < 0)
			return false;
	}
	return true;
}

/**
 * l2c_group_fits() - try a group on an empty unit
 * @event: being opened, so not yet among its leader's siblings
 * @unit: if its counters are not known yet, only columns can conflict
 *
 * Return: 0, or -EINVAL if the group could never be counted.
 */
int l2c_group_fits(struct perf_event *event, const struct l2c_unit *unit)
{
	u32 present = READ_ONCE(unit->counters) ?: U32_MAX;
	struct perf_event *leader = event->group_leader, *member;
	struct l2c_alloc alloc = {};
	bool fits = member_fits(event, event->pmu, &alloc, present);

	if (leader != event) {
		fits &= member_fits(leader, event->pmu, &alloc, present);
		for_each_sibling_event(member, leader)
			fits &= member_fits(member, event->pmu, &alloc, present);
	}
	return fits ? 0 : refuse(-EINVAL, "the group can never fit");
}
