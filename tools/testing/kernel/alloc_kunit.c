// SPDX-License-Identifier: GPL-2.0-only
/*
 * The allocator, in every state that a small unit can reach. What is expected
 * follows from the list of requests that hold counters, not from its bitmaps.
 */
#include <kunit/test.h>

#include "counters/layout.c"

#define CYCLES		BIT(L2C_CYCLE_COUNTER)
#define GENERAL		((u32)~CYCLES)
#define MAX_HELD	4

static const struct l2c_selector events[] = {
	/* Two filters on one code, a rival in their column, and another column. */
	{ .key = 0x10, .column = 0, .column_code = 1, .counters = GENERAL, .cpu = L2C_ANY_CPU },
	{ .key = 0x10, .column = 0, .column_code = 1, .counters = GENERAL, .cpu = 1 },
	{ .key = 0x20, .column = 0, .column_code = 2, .counters = GENERAL, .cpu = L2C_ANY_CPU },
	{ .key = 0x17, .column = 7, .column_code = 0, .counters = GENERAL, .cpu = L2C_ANY_CPU },
	/* No column: one with a fixed counter, and cycles, which any can count. */
	{ .key = 0x03, .column = L2C_NO_COLUMN, .counters = BIT(0), .cpu = L2C_ANY_CPU },
	{ .key = 0xfe, .column = L2C_NO_COLUMN, .counters = U32_MAX, .cpu = L2C_ANY_CPU },
};

static const u32 units[] = { 0x1, 0x3, 0x7, 0x5, 0x1 | CYCLES, 0x3 | CYCLES, 0x7 | CYCLES };

static void describe_unit(const u32 *present, char *text)
{
	snprintf(text, KUNIT_PARAM_DESC_SIZE, "counters %#x", *present);
}

KUNIT_ARRAY_PARAM(unit, units, describe_unit);

/**
 * struct state - a unit, and what we know of it
 * @alloc: the allocator's side
 * @event: for each counter, what it was given out for, or NULL
 * @unshared: counters given out for one holder
 */
struct state {
	struct l2c_layout alloc;
	const struct l2c_selector *event[L2C_MAX_COUNTERS];
	u32 unshared;
};

static u32 right_answers(const struct state *s, u32 present,
			 const struct l2c_selector *sel, bool shareable)
{
	u32 same = 0, free = 0;

	l2c_for_each_counter(i, present) {
		const struct l2c_selector *held = s->event[i];

		if (!held)
			free |= BIT(i) & sel->counters;
		else if (held == sel && shareable && !(s->unshared & BIT(i)))
			same |= BIT(i);
		else if (sel->column != L2C_NO_COLUMN && held->column == sel->column &&
			 held->column_code != sel->column_code)
			return 0;
	}
	return same ?: free & CYCLES ?: free;
}

static void check_books(struct kunit *test, const struct state *s, u32 present)
{
	u32 used = 0, watchers[L2C_MAX_COLUMNS] = {};

	l2c_for_each_counter(i, present) {
		const struct l2c_selector *sel = s->event[i];

		if (!sel)
			continue;
		used |= BIT(i);
		KUNIT_ASSERT_EQ(test, s->alloc.selector[i].key, sel->key);
		KUNIT_ASSERT_EQ(test, s->alloc.selector[i].cpu, sel->cpu);
		if (sel->column == L2C_NO_COLUMN)
			continue;
		watchers[sel->column] |= BIT(i);
		KUNIT_ASSERT_EQ(test, s->alloc.column[sel->column].code, sel->column_code);
	}
	/* A claim that comes back to its counter relies on this. */
	l2c_for_each_counter(i, s->alloc.shareable)
		KUNIT_ASSERT_EQ(test, find_same(&s->alloc, s->alloc.shareable,
						&s->alloc.selector[i]), BIT(i));
	KUNIT_ASSERT_EQ(test, s->alloc.used, used);
	KUNIT_ASSERT_EQ(test, used & ~s->alloc.shareable, s->unshared);
	for (int i = 0; i < L2C_MAX_COLUMNS; i++)
		KUNIT_ASSERT_EQ(test, s->alloc.column[i].counters & used, watchers[i]);
}

/* Try every request and every release in s[0]; s[1] and on are room for what follows. */
static unsigned long explore(struct kunit *test, struct state *s, u32 present, int steps)
{
	struct state *next = s + 1;
	unsigned long visited = 1;

	check_books(test, s, present);
	if (!steps)
		return visited;
	cond_resched();

	for (int i = 0; i < 2 * ARRAY_SIZE(events); i++) {
		const struct l2c_selector *sel = &events[i / 2];
		u32 right = right_answers(s, present, sel, i % 2);
		int counter;

		*next = *s;
		counter = l2c_layout_get(&next->alloc, present, sel, !(i % 2));
		KUNIT_ASSERT_TRUE(test, right ? counter >= 0 && right & BIT(counter) :
						counter == -EAGAIN);
		if (counter < 0 || s->event[counter]) {
			KUNIT_ASSERT_EQ(test, memcmp(next, s, sizeof(*s)), 0);
			continue;
		}
		next->event[counter] = sel;
		next->unshared |= i % 2 ? 0 : BIT(counter);
		visited += explore(test, next, present, steps - 1);
	}

	l2c_for_each_counter(i, s->alloc.used) {
		*next = *s;
		next->alloc.used &= ~BIT(i);
		next->event[i] = NULL;
		next->unshared &= ~BIT(i);
		visited += explore(test, next, present, steps - 1);
	}
	return visited;
}

/* Enough steps to fill the unit, and one more. */
static void every_sequence(struct kunit *test)
{
	struct state *s = kunit_kcalloc(test, MAX_HELD + 2, sizeof(*s), GFP_KERNEL);
	u32 present = *(const u32 *)test->param_value;

	KUNIT_ASSERT_NOT_NULL(test, s);
	kunit_info(test, "%lu states\n", explore(test, s, present, MAX_HELD + 1));
}

/* It needs no register write. */
static void prefers_the_last_counter(struct kunit *test)
{
	struct l2c_layout alloc = {};
	int first = l2c_layout_get(&alloc, 0x7, &events[0], false);
	int second = l2c_layout_get(&alloc, 0x7, &events[3], false);

	alloc.used &= ~BIT(first);
	alloc.used &= ~BIT(second);
	KUNIT_EXPECT_EQ(test, l2c_layout_get(&alloc, 0x7, &events[3], false), second);
	KUNIT_EXPECT_NE(test, l2c_layout_get(&alloc, 0x7, &events[5], false), first);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM_ATTR(every_sequence, unit_gen_params, { .speed = KUNIT_SPEED_SLOW }),
	KUNIT_CASE(prefers_the_last_counter),
	{}
};

static struct kunit_suite suite = {
	.name = "l2cache_alloc",
	.test_cases = cases,
};

kunit_test_suite(suite);

MODULE_DESCRIPTION("KUnit tests of l2cache_pmu's allocator");
MODULE_LICENSE("GPL");
