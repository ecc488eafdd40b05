// SPDX-License-Identifier: GPL-2.0-only
/*
 * The wrap arithmetic, over a counter in memory. The events arrive before each
 * register access in turn, and the total must be their number.
 */
#include <kunit/test.h>

#include "counters/count.c"
#include "counters/layout.c"

#define WRAP	BIT_ULL(32)
#define AT	5

/**
 * struct fake - a unit with one counter, number AT
 * @hw: as the bank sees it
 * @max: the counter's largest value
 * @flag_mask: the flag is raised by a carry out of these bits
 * @value: the counter
 * @flag: its overflow flag
 * @stopped: it does not count
 * @counted: the truth
 * @coming: events that have yet to arrive
 * @delay: the register accesses to let pass before they do
 */
struct fake {
	struct l2c_hw hw;
	u64 max;
	u64 flag_mask;
	u64 value;
	bool flag;
	bool stopped;
	u64 counted;
	u64 coming;
	int delay;
};

static void arrive(struct fake *f)
{
	if (!f->stopped) {
		f->flag |= f->coming > f->flag_mask - (f->value & f->flag_mask);
		f->value = (f->value + f->coming) & f->max;
		f->counted += f->coming;
	}
	f->coming = 0;
}

static struct fake *touch(struct l2c_hw *hw)
{
	struct fake *f = container_of(hw, struct fake, hw);

	if (!f->delay--)
		arrive(f);
	return f;
}

static u64 fake_read(struct l2c_hw *hw, int counter)
{
	return touch(hw)->value;
}

static void fake_write(struct l2c_hw *hw, int counter, u64 value)
{
	touch(hw)->value = value;
}

static u32 fake_overflows(struct l2c_hw *hw)
{
	return touch(hw)->flag << AT;
}

static void fake_acknowledge(struct l2c_hw *hw, u32 counters)
{
	touch(hw)->flag &= !(counters & BIT(AT));
}

static void fake_start(struct l2c_hw *hw, u32 counters)
{
	touch(hw)->stopped = false;
}

static void fake_stop(struct l2c_hw *hw, u32 counters)
{
	touch(hw)->stopped = true;
}

static const struct l2c_ops fake_ops = {
	.start = fake_start,
	.stop = fake_stop,
	.read = fake_read,
	.write = fake_write,
	.overflows = fake_overflows,
	.acknowledge = fake_acknowledge,
};

static const struct width {
	const char *name;
	u64 max;
	u64 flag_mask;
} widths[] = {
	{ "32 bits", U32_MAX, U32_MAX },
	{ "48 bits", U64_MAX >> 16, U64_MAX >> 16 },
	{ "64 bits", U64_MAX, U64_MAX },
	{ "64 bits, flag at bit 32", U64_MAX, U32_MAX },
};

KUNIT_ARRAY_PARAM_DESC(width, widths, name);

static const u64 edges[] = {
	0, 1, 2, WRAP / 2 - 1, WRAP / 2, WRAP / 2 + 1, WRAP - 2, WRAP - 1, WRAP, WRAP + 1,
	2 * WRAP - 2,
	2 * WRAP - 1, S64_MAX, BIT_ULL(63), U64_MAX - 1, U64_MAX,
};

#define for_each_edge(e) for (const u64 *(e) = edges; (e) < edges + ARRAY_SIZE(edges); (e)++)

static struct l2c_counters *set_up(struct kunit *test, struct fake *f, u64 value)
{
	const struct width *width = test->param_value;
	struct l2c_counters *ctrs = test->priv;

	*f = (struct fake){ .max = width->max, .flag_mask = width->flag_mask, .delay = -1 };
	f->value = value & f->max;
	ctrs->hw = &f->hw;
	ctrs->ops = &fake_ops;
	ctrs->accessible = true;
	ctrs->running = BIT(AT);
	ctrs->wraps_added = 0;
	ctrs->counter[AT] = (struct l2c_counter){ .last = f->value, .max = f->max };
	return ctrs;
}

/* A flag can stand for one wrap only: the interrupt must come before a second. */
static bool wraps_twice(const struct fake *f, u64 events)
{
	u64 range = f->max + 1;

	return range && (events >= 2 * range || f->value + events >= (2 - f->flag) * range);
}

/* Three steps, each a read or an interrupt by the bits of @steps. */
static void run(struct kunit *test, u64 start, u64 before, u64 during, int steps, int delay)
{
	struct fake f;
	struct l2c_counters *ctrs = set_up(test, &f, start);
	u64 total = 0;

	if (wraps_twice(&f, before))
		return;
	f.coming = before;
	arrive(&f);
	if (wraps_twice(&f, during) || before + during < before)
		return;
	f.coming = during;
	f.delay = delay;

	for (int i = 0; i < 3; i++) {
		u64 least = steps & BIT(i) ? total : f.counted;

		if (steps & BIT(i))
			l2c_counters_overflows(ctrs);
		else
			l2c_counters_read(ctrs, BIT(AT));
		total = ctrs->counter[AT].total;
		KUNIT_ASSERT_TRUE_MSG(test, total >= least && total <= f.counted,
				      "%llx + %llx, %llx at %d, step %d of %d: %llx", start, before,
				      during, delay, i, steps, total);
	}
	arrive(&f);
	l2c_counters_read(ctrs, BIT(AT));
	KUNIT_ASSERT_EQ_MSG(test, ctrs->counter[AT].total, before + during,
			    "%llx + %llx, %llx at %d, steps %d", start, before, during,
			    delay, steps);
}

/* Between two accesses come fewer events than a wrap. */
static void totals_at_every_edge(struct kunit *test)
{
	for_each_edge(start)
		for_each_edge(before)
			for (const u64 *during = edges; *during < WRAP; during++)
				for (int n = 0; n < 8 * 9; n++)
					run(test, *start, *before, *during, n % 8, n / 8);
}

/* A reload may miss what arrives meanwhile, but must never add or lose a wrap. */
static void reload(struct kunit *test, u64 start, u64 before, u64 left, int delay)
{
	struct fake f;
	struct l2c_counters *ctrs = set_up(test, &f, start);
	struct l2c_claim claim = { .total = &ctrs->counter[AT].total };
	u64 to_go;

	f.coming = before;
	arrive(&f);
	l2c_counters_read(ctrs, BIT(AT));
	f.coming = 2;
	f.delay = delay;
	claim.target = ctrs->counter[AT].total + min_t(u64, left, S64_MAX);
	ctrs->preloaded[AT] = &claim;
	l2c_preload(ctrs, AT);
	f.delay = -1;
	l2c_counters_read(ctrs, BIT(AT));
	KUNIT_ASSERT_FALSE(test, f.stopped);
	KUNIT_ASSERT_LE_MSG(test, f.counted - ctrs->counter[AT].total, 2,
			    "%llx + %llx, 2 at %d", start, before, delay);

	/* With nothing in between, the flag comes with the last event of the period. */
	if (!f.coming)
		return;
	to_go = min_t(u64, left, S32_MAX);
	f.coming = to_go - 1;
	arrive(&f);
	KUNIT_ASSERT_EQ(test, l2c_counters_overflows(ctrs), 0);
	f.coming = 1;
	arrive(&f);
	KUNIT_ASSERT_EQ(test, l2c_counters_overflows(ctrs), BIT(AT));
	l2c_counters_read(ctrs, BIT(AT));
	KUNIT_ASSERT_EQ(test, ctrs->counter[AT].total, before + to_go);
}

static void reloads_at_every_edge(struct kunit *test)
{
	for_each_edge(start)
		for (const u64 *before = edges; *before <= WRAP / 2; before++)
			for (const u64 *left = edges + 1; left < edges + ARRAY_SIZE(edges); left++)
				for (int delay = -1; delay < 8; delay++)
					reload(test, *start, *before, *left, delay);
}

static int init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct l2c_counters), GFP_KERNEL);
	return test->priv ? 0 : -ENOMEM;
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM_ATTR(totals_at_every_edge, width_gen_params,
			      { .speed = KUNIT_SPEED_SLOW }),
	KUNIT_CASE_PARAM(reloads_at_every_edge, width_gen_params),
	{}
};

static struct kunit_suite suite = {
	.name = "l2cache_count",
	.init = init,
	.test_cases = cases,
};

kunit_test_suite(suite);

MODULE_DESCRIPTION("KUnit tests of l2cache_pmu's 64-bit totals");
MODULE_LICENSE("GPL");
