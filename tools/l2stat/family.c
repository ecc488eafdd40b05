// SPDX-License-Identifier: GPL-2.0-only
/* What sysfs does not say about each kind of hardware. */
#include "l2stat.h"

#define DSU_CHAIN		0x1e
#define FIXED_TENURE		5
#define DEFAULT_LOW_THRESHOLD	19200
#define DEFAULT_MID_THRESHOLD	192000

const struct family families[] = {
	{
		.name = "qcom_falkor_l2",
		.firmware_ids = { "QCOM8130" },
		.remedy = "boot with initcall_blacklist=register_l2_cache_pmu_driver",
		.layout = MATRIX, .cycles = 0xfe, .max_code = 0xfff,
		.probes = { 0x420 }, .probe_is_exact = true,
	}, {
		.name = "qcom_kryo_l2",
		.firmware_ids = { "qcom,qcom-l2cache-pmu" },
		.layout = MATRIX, .cycles = 0xfe, .max_code = 0xfff,
		.probes = { 0x420 }, .probe_is_a_guess = true,
	}, {
		.name = "arm_dsu",
		.firmware_ids = { "ARMHD500", "arm,dsu-pmu" },
		.remedy = "rmmod arm_dsu_pmu; rmmod l2cache_pmu; modprobe l2cache_pmu "
			  "(to make it last, put 'blacklist arm_dsu_pmu' in /etc/modprobe.d)",
		.layout = FREE, .cycles = 0x11, .max_code = 0xffff, .listed_below = 0x40,
		.probes = { 0x2b, 0x19 },
	}, {
		.name = "qcom_sm6115_l2",
		.firmware_ids = { "qcom,l2cache-pmu" },
		.layout = FIXED, .cycles = 0, .max_code = 8,
		.probes = { 2 },
	},
	{}
};

const struct family *family_of(const char *identifier)
{
	size_t n = strcspn(identifier, "-");

	for (const struct family *f = families; f->name; f++)
		if (strlen(f->name) == n && !strncasecmp(f->name, identifier, n))
			return f;
	return NULL;
}

/* Why the driver would refuse @code, or NULL. */
const char *code_flaw(const struct family *f, uint64_t code)
{
	if (code > f->max_code)
		return "it is above this hardware's highest code";
	if (code == f->cycles)
		return NULL;
	if (f->layout == MATRIX && (code & 0xf) > 7)
		return "its last hexadecimal digit, the group, must be 0 to 7";
	if (f->layout == MATRIX && (code & 0x80f) == 0x807)
		return "group 7 ends at 0x7f7";
	if (f->layout == FREE && code == DSU_CHAIN)
		return "counters cannot be chained";
	if (f->layout == FIXED && code == FIXED_TENURE)
		return "the tenure timer is not an event";
	return NULL;
}

/* The setting that @code shares with others, or -1. */
int column_of(const struct family *f, uint64_t code)
{
	if (f->layout == MATRIX && code != f->cycles)
		return code & 0xf;
	return f->layout == FIXED && code > FIXED_TENURE ? 0 : -1;
}

static uint64_t thresholds(const struct event *e)
{
	return (e->config2 >> 32 ?: DEFAULT_MID_THRESHOLD) << 32 |
	       ((uint32_t)e->config2 ?: DEFAULT_LOW_THRESHOLD);
}

/* Returns -1, with last_error set, if the driver would refuse the settings of @e. */
int check_settings(const struct family *f, const struct event *e)
{
	uint32_t low = thresholds(e), mid = thresholds(e) >> 32;

	if (f->layout == FIXED && low >= mid)
		return set_error("low_threshold (%u) must be below mid_threshold (%u)", low, mid);
	return 0;
}

bool events_conflict(const struct family *f, const struct event *a, const struct event *b)
{
	int column = column_of(f, a->config);

	if (column < 0 || column != column_of(f, b->config))
		return false;
	return f->layout == FIXED ? thresholds(a) != thresholds(b) : a->config != b->config;
}
