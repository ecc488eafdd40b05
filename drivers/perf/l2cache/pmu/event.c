// SPDX-License-Identifier: GPL-2.0-only
/* Checking the attributes of a new event, and turning them into claims on counters. */
#include <linux/bitfield.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "internal.h"

/* These would describe the task on the CPU that writes the sample. */
#define WRITERS_OWN	(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | \
			 PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_CGROUP | PERF_SAMPLE_AUX | \
			 PERF_SAMPLE_CODE_PAGE_SIZE)

u64 l2c_format_bits(const struct l2c_family *family, const char *word)
{
	u64 bits = 0;

	for (const struct l2c_format *f = family->formats; f->name; f++)
		if (!strcmp(f->word, word))
			bits |= f->mask;
	return bits;
}

/* The config word with the terms that all families have. */
static u64 terms_of(struct perf_event *event)
{
	return to_l2c_pmu(event->pmu)->swapped ? event->attr.config2 : event->attr.config1;
}

/* The config word with the family's own terms. */
static u64 settings_of(struct perf_event *event)
{
	return to_l2c_pmu(event->pmu)->swapped ? event->attr.config1 : event->attr.config2;
}

static int decode(struct perf_event *event, struct l2c_selector *sel)
{
	const struct l2c_pmu *pmu = to_l2c_pmu(event->pmu);
	const struct l2c_family *family = pmu->hw->family;
	const struct perf_event_attr *attr = &event->attr;

	if (attr->config & ~l2c_format_bits(family, "config") ||
	    terms_of(event) & ~l2c_common_terms(pmu) ||
	    settings_of(event) & ~l2c_format_bits(family, "config2") ||
	    l2c_attr_config3(attr) || l2c_attr_config4(attr))
		return refuse(-EINVAL, "reserved config bits");

	*sel = (struct l2c_selector){ .cpu = L2C_ANY_CPU, .column = L2C_NO_COLUMN };
	if (family->decode(attr->config, settings_of(event), sel))
		return refuse(-EINVAL, "no such event");
	if (l2c_follows_tasks(&pmu->pmu) && !sel->filterable)
		return refuse(-EINVAL, "the event belongs to no core");
	return 0;
}

static const struct l2c_named_event *find_named(const struct l2c_family *family, u64 code)
{
	for (const struct l2c_named_event *named = family->events; named->name; named++)
		if (named->code == code)
			return named;
	return NULL;
}

/* The error is not EINVAL, which would make perf drop unrelated features and try again. */
static int check_features(struct perf_event *event, bool per_core, bool names_task)
{
	const struct perf_event_attr *attr = &event->attr;
	bool sampling = is_sampling_event(event);

	/* exclude_guest and exclude_hv are ignored: perf sets them unasked. */
	if (attr->exclude_host || attr->precise_ip || l2c_attr_sigtrap(attr) ||
	    has_branch_stack(event))
		return refuse(-EOPNOTSUPP, "precise, branch, signal or host filtering");
	if ((attr->exclude_user || attr->exclude_kernel || attr->exclude_idle) &&
	    !(sampling && names_task))
		return refuse(-EOPNOTSUPP, "only samples of a task can be filtered by mode");
	if (sampling && !per_core && attr->sample_type & WRITERS_OWN)
		return refuse(-EOPNOTSUPP, "samples of a whole cluster are flat");
	if (sampling && !L2C_OWN_SAMPLES &&
	    (names_task || attr->sample_type & PERF_SAMPLE_TID ||
	     !(attr->sample_type & PERF_SAMPLE_PERIOD))) {
		/* perf blames the hardware for this error, so the log has the truth. */
		pr_info_once("on this kernel a sample needs its period, and cannot have a task: it would get the wrong one\n");
		return refuse(-EOPNOTSUPP, "before Linux 6.1 a sample cannot have a task");
	}
	return 0;
}

void l2c_event_free(struct l2c_event *ev)
{
	kfree(ev->sampler);
	kfree(ev);
}

/* There is one claim or, for @each_core, one for each CPU of @hw. */
static struct l2c_event *allocate(struct perf_event *event, const struct l2c_hw *hw,
				  struct l2c_selector sel, bool each_core)
{
	unsigned int nr_more = each_core ? cpumask_weight(&hw->cpus) - 1 : 0;
	struct l2c_event *ev = kzalloc(struct_size(ev, more_claims, nr_more), GFP_KERNEL);
	unsigned int n = 0;

	if (!ev)
		return NULL;
	ev->event = event;
	ev->request.state = L2C_OUT;
	ev->request.alone = is_sampling_event(event) && !l2c_samples_by_timer(hw);
	ev->request.leader_now = (void *const *)&event->group_leader;
	l2c_for_each_claim(claim, &ev->request) {
		if (each_core)
			sel.cpu = cpumask_next(sel.cpu, &hw->cpus);
		l2c_claim_init(claim, sel);
		if (n < nr_more)
			claim->next = &ev->more_claims[n++];
	}
	return ev;
}

/* Check an event that is being opened, and set up event->pmu_private. */
int l2c_event_create(struct perf_event *event)
{
	unsigned int source = FIELD_GET(L2C_CONFIG1_SOURCE, terms_of(event));
	const struct l2c_hw *hw = to_l2c_pmu(event->pmu)->hw;
	bool spread = terms_of(event) & L2C_CONFIG1_SPREAD;
	bool per_core = l2c_follows_tasks(event->pmu), each_core;
	const struct l2c_named_event *named;
	struct l2c_selector sel;
	struct l2c_event *ev;
	u64 data_src;
	int err;

	err = decode(event, &sel);
	if (err)
		return err;
	named = find_named(hw->family, event->attr.config);
	if (!source && hw->family->source)
		source = hw->family->source(settings_of(event));
	if (l2c_data_source(source ?: named ? named->source : 0, &data_src))
		return refuse(-EINVAL, "no such data source");

	/* Tools that know the name try to sample, and count when that fails with this error. */
	if (is_sampling_event(event) && to_l2c_pmu(event->pmu)->as_kernels &&
	    !(terms_of(event) & L2C_CONFIG1_SAMPLE))
		return refuse(-EOPNOTSUPP, "with names=kernel, sampling needs the term sample=1");

	each_core = !per_core && is_sampling_event(event) && sel.filterable && hw->core_filter;
	err = l2c_may_open(event, named) ?:
	      check_features(event, per_core, per_core || each_core || spread);
	if (err)
		return err;

	ev = allocate(event, hw, sel, each_core);
	if (ev && is_sampling_event(event)) {
		struct l2c_event *parent = event->parent ? to_l2c_event(event->parent) : NULL;

		ev->sampler = l2c_sampler_create(event, &ev->request,
						 parent ? parent->sampler : NULL, data_src, spread);
		if (!ev->sampler) {
			l2c_event_free(ev);
			ev = NULL;
		}
	}
	event->pmu_private = ev;
	return ev ? 0 : -ENOMEM;
}

static bool member_fits(struct perf_event *member, struct pmu *pmu, struct l2c_layout *layout,
			u32 present)
{
	struct l2c_event *ev = to_l2c_event(member);
	struct l2c_selector sel;

	if (member->pmu != pmu)
		return is_software_event(member);

	l2c_for_each_claim(claim, &ev->request) {
		sel = claim->sel;
		/* All members of an l2core group are on one core, whichever it is. */
		if (l2c_follows_tasks(pmu))
			sel.cpu = L2C_ANY_CPU;
		if (l2c_layout_get(layout, present, &sel, ev->request.alone) < 0)
			return false;
	}
	return true;
}

/**
 * l2c_group_fits() - try a group on an empty unit
 * @event: being opened, so not yet among its leader's siblings
 * @hw: if its counters are not known yet, only columns can conflict
 *
 * Return: 0, or -EINVAL if the group could never be counted.
 */
int l2c_group_fits(struct perf_event *event, const struct l2c_hw *hw)
{
	u32 present = READ_ONCE(hw->counters) ?: U32_MAX;
	struct perf_event *leader = event->group_leader, *member;
	struct l2c_layout layout;
	bool fits;

	l2c_layout_init(&layout);
	fits = member_fits(event, event->pmu, &layout, present);
	if (leader != event) {
		fits &= member_fits(leader, event->pmu, &layout, present);
		for_each_sibling_event(member, leader)
			fits &= member_fits(member, event->pmu, &layout, present);
	}
	return fits ? 0 : refuse(-EINVAL, "the group can never fit");
}
