// SPDX-License-Identifier: GPL-2.0-only
/* The PMUs' files; Documentation/ABI describes them. */
#include <linux/device.h>
#include <linux/sysfs.h>

#include "internal.h"

/* perf opens a bare name on every PMU that lists it, so l2core's names must differ. */
#define CORE_PREFIX	"core-"

static const struct l2c_pmu *pmu_of(struct device *dev)
{
	struct pmu *pmu = dev_get_drvdata(dev);

	return to_l2c_pmu(pmu);
}

static const struct l2c_hw *hw_of(struct device *dev)
{
	return pmu_of(dev)->hw;
}

static ssize_t show_known(char *buf, bool known, unsigned int value)
{
	return known ? sysfs_emit(buf, "%u\n", value) : sysfs_emit(buf, "unknown\n");
}

static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct pmu *pmu = dev_get_drvdata(dev);

	return sysfs_emit(buf, "%d\n", READ_ONCE(to_l2c_cluster(pmu)->unit.cpu));
}
static DEVICE_ATTR_RO(cpumask);

static ssize_t associated_cpus_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%*pbl\n", cpumask_pr_args(&hw_of(dev)->cpus));
}
static DEVICE_ATTR_RO(associated_cpus);

static ssize_t cluster_id_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", hw_of(dev)->id);
}
static DEVICE_ATTR_RO(cluster_id);

static ssize_t cache_level_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return show_known(buf, hw_of(dev)->cache_level, hw_of(dev)->cache_level);
}
static DEVICE_ATTR_RO(cache_level);

static ssize_t hardware_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct l2c_hw *hw = hw_of(dev);

	return sysfs_emit(buf, "%s-%s\n", hw->family->name,
			  hw->revision[0] ? hw->revision : "unknown");
}
static DEVICE_ATTR_RO(hardware);

/* perf's own event lists go by the identifier of the kernel's driver. */
static ssize_t identifier_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	if (pmu_of(dev)->as_kernels && hw_of(dev)->kernel_identifier[0])
		return sysfs_emit(buf, "%s\n", hw_of(dev)->kernel_identifier);
	return hardware_show(dev, attr, buf);
}
static DEVICE_ATTR_RO(identifier);

static ssize_t blocked_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", l2c_why_blocked(hw_of(dev)) ?: "");
}
static DEVICE_ATTR_RO(blocked);

static struct attribute *cluster_attrs[] = {
	&dev_attr_blocked.attr,
	&dev_attr_cpumask.attr,
	&dev_attr_associated_cpus.attr,
	&dev_attr_cluster_id.attr,
	&dev_attr_cache_level.attr,
	&dev_attr_hardware.attr,
	&dev_attr_identifier.attr,
	NULL
};

static const struct attribute_group cluster_group = { .attrs = cluster_attrs };

static struct attribute *core_attrs[] = {
	&dev_attr_identifier.attr,
	NULL
};

static const struct attribute_group core_group = { .attrs = core_attrs };

static ssize_t counters_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	u32 counters = hw_of(dev)->counters;

	return show_known(buf, counters, hweight32(counters & ~BIT(L2C_CYCLE_COUNTER)));
}
static DEVICE_ATTR_RO(counters);

static ssize_t counter_width_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return show_known(buf, hw_of(dev)->width, hw_of(dev)->width);
}
static DEVICE_ATTR_RO(counter_width);

static ssize_t cycle_counter_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct l2c_hw *hw = hw_of(dev);

	return show_known(buf, hw->counters && hw->width,
			  !!(hw->counters & BIT(L2C_CYCLE_COUNTER)));
}
static DEVICE_ATTR_RO(cycle_counter);

static ssize_t groups_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", hw_of(dev)->family->nr_columns);
}
static DEVICE_ATTR_RO(groups);

static ssize_t sample_attribution_show(struct device *dev, struct device_attribute *attr,
				       char *buf)
{
	return sysfs_emit(buf, "%s\n", hw_of(dev)->core_filter ? "core" : "none");
}
static DEVICE_ATTR_RO(sample_attribution);

static ssize_t sample_trigger_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", l2c_samples_by_timer(hw_of(dev)) ? "timer" : "overflow");
}
static DEVICE_ATTR_RO(sample_trigger);

static ssize_t sample_task_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", L2C_OWN_SAMPLES);
}
static DEVICE_ATTR_RO(sample_task);

static ssize_t counts_offline_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", hw_of(dev)->family->any_cpu);
}
static DEVICE_ATTR_RO(counts_offline);

static ssize_t shim_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", L2C_SHIM);
}
static DEVICE_ATTR_RO(shim);

static struct attribute *caps_attrs[] = {
	&dev_attr_counters.attr,
	&dev_attr_counter_width.attr,
	&dev_attr_cycle_counter.attr,
	&dev_attr_groups.attr,
	&dev_attr_sample_attribution.attr,
	&dev_attr_sample_trigger.attr,
	&dev_attr_sample_task.attr,
	&dev_attr_counts_offline.attr,
	&dev_attr_shim.attr,
	NULL
};

static const struct attribute_group caps_group = { .name = "caps", .attrs = caps_attrs };

/* The files of format/ and events/ are made from tables, one for each entry. */
static void *entry_of(struct device_attribute *attr)
{
	return container_of(attr, struct dev_ext_attribute, attr)->var;
}

static ssize_t format_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct l2c_format *format = entry_of(attr);
	unsigned long mask = format->mask | (pmu_of(dev)->as_kernels ? format->kernel_mask : 0);
	const char *word = format->word;

	if (pmu_of(dev)->swapped && strcmp(word, "config"))
		word = strcmp(word, "config1") ? "config1" : "config2";
	return sysfs_emit(buf, "%s:%*pbl\n", word, BITS_PER_LONG, &mask);
}

static ssize_t event_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct l2c_named_event *named = entry_of(attr);

	return sysfs_emit(buf, "event=0x%02llx\n", named->code);
}

static umode_t event_is_visible(struct kobject *kobj, struct attribute *attr, int n)
{
	const struct l2c_hw *hw = hw_of(kobj_to_dev(kobj));
	const struct l2c_named_event *named;

	named = entry_of(container_of(attr, struct device_attribute, attr));
	return !hw->family->has_event || hw->family->has_event(hw, named->code) ? 0444 : 0;
}

static const struct l2c_format common_formats[] = {
	{ "source", "config1", L2C_CONFIG1_SOURCE },
	{ "spread", "config1", L2C_CONFIG1_SPREAD },
	{ "sample", "config1", L2C_CONFIG1_SAMPLE },
	{}
};

/**
 * struct builder - hands out the attributes of one PMU from two arrays
 * @next: the next attribute
 * @slot: where the pointer to it goes
 */
struct builder {
	struct dev_ext_attribute *next;
	struct attribute **slot;
};

static void add_file(struct builder *b, const char *name, const void *entry, bool event)
{
	struct dev_ext_attribute *file = b->next++;

	sysfs_attr_init(&file->attr.attr);
	file->attr.attr.name = name;
	file->attr.attr.mode = 0444;
	file->attr.show = event ? event_show : format_show;
	file->var = (void *)entry;
	*b->slot++ = &file->attr.attr;
}

int l2c_sysfs_create(struct device *dev, struct l2c_pmu *pmu)
{
	const struct l2c_family *family = pmu->hw->family;
	bool per_core = l2c_follows_tasks(&pmu->pmu);
	const struct l2c_named_event *named;
	const struct l2c_format *format;
	size_t files = ARRAY_SIZE(common_formats);
	struct builder b;

	for (format = family->formats; format->name; format++)
		files++;
	for (named = family->events; named->name; named++)
		files++;
	b.next = devm_kcalloc(dev, files, sizeof(*b.next), GFP_KERNEL);
	b.slot = devm_kcalloc(dev, files + 2, sizeof(*b.slot), GFP_KERNEL);
	if (!b.next || !b.slot)
		return -ENOMEM;

	pmu->format = (struct attribute_group){ .name = "format", .attrs = b.slot };
	for (format = family->formats; format->name; format++)
		add_file(&b, format->name, format, false);
	for (format = common_formats; format->name; format++)
		if (format->mask & l2c_common_terms(pmu))
			add_file(&b, format->name, format, false);
	b.slot++;

	pmu->events = (struct attribute_group){
		.name = "events", .attrs = b.slot, .is_visible = event_is_visible,
	};
	for (named = family->events; named->name; named++) {
		const char *name = named->name;
		struct l2c_selector sel = {};

		if (per_core) {
			if (family->decode(named->code, 0, &sel) || !sel.filterable)
				continue;
			name = devm_kasprintf(dev, GFP_KERNEL, CORE_PREFIX "%s", name);
			if (!name)
				return -ENOMEM;
		}
		add_file(&b, name, named, true);
	}

	pmu->groups[0] = &pmu->format;
	pmu->groups[1] = &pmu->events;
	pmu->groups[2] = per_core ? &core_group : &cluster_group;
	pmu->groups[3] = per_core ? NULL : &caps_group;
	return 0;
}

/* Which events a unit has is known only once one of its CPUs has come up. */
void l2c_sysfs_refresh(struct l2c_cluster_pmu *cl)
{
	struct l2c_unit *unit = &cl->unit;

	mutex_lock(&unit->mutex);
	if (cl->published && !cl->listed && !cpumask_empty(&unit->attached)) {
		cl->listed = true;
		if (cl->pmu.hw->family->has_event &&
		    sysfs_update_group(&cl->pmu.pmu.dev->kobj, &cl->pmu.events))
			dev_warn(unit->dev, "cannot list the events of cluster %u\n",
				 cl->pmu.hw->id);
	}
	mutex_unlock(&unit->mutex);
}
