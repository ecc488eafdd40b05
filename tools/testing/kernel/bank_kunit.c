// SPDX-License-Identifier: GPL-2.0-only
/*
 * The whole bank, over a unit in memory. Each event comes at a steady rate of its
 * own, so a request's count must be that rate times the time that it says it ran.
 */
#include <kunit/test.h>

#include "counters/count.c"
#include "counters/layout.c"
#include "counters/preempt.c"
#include "counters/rotate.c"
#include "counters/sched.c"

#define COUNTERS	4
#define KEYS		8
#define MAX_MEMBERS	3
#define MAX_GROUPS	1001
/* An eviction adds a nanosecond to what was missed, which this rounds away. */
#define TICK		1000000
#ifdef __KERNEL__
#define OPERATIONS	20000
#else
#define OPERATIONS	1000000
#endif

struct member {
	struct l2c_request request;
	bool open;
	u64 ran;		/* in ticks, by its own account */
	u64 asked;		/* when it last gave that account */
};

struct group {
	struct member members[MAX_MEMBERS];
	void *leader;
	bool on, pinned, exclusive, cannot_wait;
};

struct world {
	struct l2c_hw hw;
	struct l2c_counters ctrs;
	struct kunit *test;
	u64 ticks, random;
	bool powered;
	u32 started, flags;
	u32 value[COUNTERS];
	struct l2c_selector counts[COUNTERS];
	u64 column[L2C_MAX_COLUMNS];
	struct group groups[MAX_GROUPS];
};

#define for_each_member(m, g) \
	for (struct member *(m) = (g)->members; (m) < (g)->members + MAX_MEMBERS; (m)++)

static struct world *hardware(struct l2c_hw *hw)
{
	struct world *w = container_of(hw, struct world, hw);

	KUNIT_ASSERT_TRUE(w->test, w->powered);
	return w;
}

static void fake_quiesce(struct l2c_hw *hw)
{
	hardware(hw)->started = 0;
	hardware(hw)->flags = 0;
}

static void fake_reset(struct l2c_hw *hw)
{
	memset(hardware(hw)->value, 0, sizeof(hardware(hw)->value));
}

static void fake_program(struct l2c_hw *hw, int counter, const struct l2c_selector *sel)
{
	struct world *w = hardware(hw);

	KUNIT_ASSERT_FALSE(w->test, w->started & BIT(counter));
	w->counts[counter] = *sel;
	if (sel->column != L2C_NO_COLUMN)
		w->column[sel->column] = sel->column_code;
}

static void fake_start(struct l2c_hw *hw, u32 counters)
{
	hardware(hw)->started |= counters;
}

static void fake_stop(struct l2c_hw *hw, u32 counters)
{
	hardware(hw)->started &= ~counters;
}

static u64 fake_read(struct l2c_hw *hw, int counter)
{
	return hardware(hw)->value[counter];
}

static void fake_write(struct l2c_hw *hw, int counter, u64 value)
{
	hardware(hw)->value[counter] = value;
}

static u32 fake_overflows(struct l2c_hw *hw)
{
	return hardware(hw)->flags;
}

static void fake_acknowledge(struct l2c_hw *hw, u32 counters)
{
	hardware(hw)->flags &= ~counters;
}

static const struct l2c_ops fake_ops = {
	NULL, fake_quiesce, fake_reset, fake_program, fake_start, fake_stop, fake_read, fake_write,
	fake_overflows, fake_acknowledge
};

static const struct l2c_family fake_family = { .ops = &fake_ops };

/* Keys 0 and 1 are rivals for a column, and key 2 has just one counter. */
static struct l2c_selector selector(unsigned int key)
{
	return (struct l2c_selector){
		.key = key, .cpu = L2C_ANY_CPU, .counters = key == 2 ? BIT(1) : BIT(COUNTERS) - 1,
		.column = key < 2 ? 3 : L2C_NO_COLUMN, .column_code = key < 2 ? key : 0,
	};
}

/* For each tick: a good part of a wrap. */
static u32 rate(u64 key)
{
	return 100000007 * (key + 3);
}

static u32 random_below(struct world *w, u32 n)
{
	w->random = w->random * 6364136223846793005ULL + 1442695040888963407ULL;
	return (u32)(w->random >> 33) % n;
}

static u64 now(struct world *w)
{
	return (w->ticks + 1) * TICK;
}

static u64 count_of(struct world *w, struct member *m)
{
	l2c_counters_read(&w->ctrs, m->request.counters);
	return l2c_claim_count(&m->request.claim);
}

/* An target that this tick passes must raise its flag. */
static void tick(struct world *w)
{
	u32 due = 0;

	l2c_for_each_counter(i, l2c_counters_preloaded(&w->ctrs)) {
		struct member *m = container_of(w->ctrs.preloaded[i], struct member, request.claim);

		if (m->request.claim.target <= count_of(w, m) + rate(m->request.claim.sel.key))
			due |= BIT(i);
	}
	w->ticks++;
	l2c_for_each_counter(i, w->started) {
		const struct l2c_selector *sel = &w->counts[i];
		u32 events = rate(sel->column == L2C_NO_COLUMN ? sel->key : w->column[sel->column]);

		w->value[i] += events;
		w->flags |= (w->value[i] < events) << i;
	}
	KUNIT_ASSERT_EQ(w->test, due & ~w->flags, 0);
	l2c_for_each_counter(i, l2c_counters_overflows(&w->ctrs) &
				l2c_counters_preloaded(&w->ctrs)) {
		struct member *m = container_of(w->ctrs.preloaded[i], struct member, request.claim);

		l2c_counters_set_target(&w->ctrs, &m->request, &m->request.claim,
					count_of(w, m) + 1 + random_below(w, 2000000000));
	}
}

/* Returns the ticks that the group has missed since the last check. */
static u64 check(struct world *w, struct group *g)
{
	s64 of_group = -1;

	for_each_member(m, g) {
		u64 elapsed = w->ticks - m->asked, missed;

		if (!m->open)
			continue;
		missed = min_t(u64, l2c_request_missed(&m->request, now(w)) / TICK, elapsed);
		m->ran += elapsed - missed;
		m->asked = w->ticks;
		KUNIT_ASSERT_EQ(w->test, count_of(w, m), m->ran * rate(m->request.claim.sel.key));
		if (of_group >= 0)
			KUNIT_ASSERT_EQ(w->test, missed, of_group);
		of_group = missed;
	}
	if (g->pinned && g->cannot_wait)
		KUNIT_ASSERT_EQ(w->test, of_group, 0);
	return of_group;
}

static void add_member(struct group *g, struct member *m, unsigned int key, bool alone)
{
	*m = (struct member){ .open = true };
	m->request = (struct l2c_request){
		.state = L2C_OUT, .alone = alone,
		.leader = g, .leader_now = &g->leader,
	};
	l2c_claim_init(&m->request.claim, selector(key));
	m->request.claim.target = 1000;
	g->leader = g;
}

static struct l2c_request *chain(struct world *w, struct group *g)
{
	struct l2c_request *first = NULL;

	for_each_member(m, g) {
		if (!m->open)
			continue;
		m->asked = w->ticks;
		m->request.pinned = g->pinned;
		m->request.exclusive = g->exclusive;
		m->request.cannot_wait = g->cannot_wait;
		m->request.next = first;
		first = &m->request;
	}
	return first;
}

static void turn_off(struct world *w, struct group *g)
{
	l2c_counters_leave(&w->ctrs, chain(w, g));
	l2c_counters_fill(&w->ctrs, now(w));
	g->on = false;
}

/* Whether the group fits beside the pinned ones that are on, going by their keys alone. */
static bool could_fit(struct world *w, struct group *newcomer, int nr_groups)
{
	unsigned int shared = 0, keys = 0, counters = 0, fixed = 0, groups = 0;
	bool exclusive = false;

	for (struct group *g = w->groups; g < w->groups + nr_groups; g++) {
		if (g != newcomer && !(g->on && g->pinned))
			continue;
		groups++;
		exclusive |= g->exclusive;
		for_each_member(m, g) {
			unsigned int key = BIT(m->request.claim.sel.key);

			if (!m->open || (!m->request.alone && shared & key))
				continue;
			shared |= m->request.alone ? 0 : key;
			keys |= key;
			counters++;
			fixed += key == BIT(2);
		}
	}
	/* Another key may be on the one counter of key 2, so nothing is promised for it. */
	return counters <= COUNTERS && (keys & 3) != 3 && !fixed && !(exclusive && groups > 1);
}

static void turn_on(struct world *w, struct group *g, bool out_of_turn)
{
	struct l2c_request *first = chain(w, g);

	g->on = true;
	l2c_counters_recall(&w->ctrs, first);
	if (l2c_counters_admit(&w->ctrs, first) ||
	    ((g->pinned || out_of_turn) &&
	     l2c_counters_preempt(&w->ctrs, first, L2C_EVICT_FLEXIBLE, now(w))))
		return;
	l2c_counters_defer(&w->ctrs, first, now(w));
	if (g->cannot_wait)
		turn_off(w, g);
}

static void lose_power(struct world *w)
{
	l2c_counters_forget(&w->ctrs);
	w->powered = false;
	w->ctrs.accessible = false;
	w->started = random_below(w, BIT(COUNTERS));
	w->flags = random_below(w, BIT(COUNTERS));
	for (int i = 0; i < COUNTERS; i++) {
		w->value[i] = w->random;
		w->counts[i] = selector(random_below(w, KEYS));
	}
	/* A cluster that is parked still takes turns. */
	l2c_counters_rotate(&w->ctrs, now(w));
	w->powered = true;
	w->ctrs.accessible = true;
	l2c_counters_sync(&w->ctrs);
}

static void make_up(struct world *w, struct group *g)
{
	*g = (struct group){ .pinned = !random_below(w, 6), .exclusive = !random_below(w, 20) };
	g->cannot_wait = g->pinned || !random_below(w, 8);
	add_member(g, g->members, random_below(w, KEYS), !random_below(w, 4));
}

static void change(struct world *w, struct group *g, int nr_groups)
{
	struct member *m = &g->members[1 + random_below(w, MAX_MEMBERS - 1)];
	bool fits;

	if (g->on)
		check(w, g);
	if (g->on && !random_below(w, 3)) {
		turn_off(w, g);
		return;
	}
	if (g->on && m->open) {
		m->request.next = NULL;
		l2c_counters_leave(&w->ctrs, &m->request);
		m->open = false;
		return;
	}

	if (g->on)
		add_member(g, m, random_below(w, KEYS), !random_below(w, 4));
	else if (!g->leader || random_below(w, 2))
		make_up(w, g);
	fits = could_fit(w, g, nr_groups);
	turn_on(w, g, !random_below(w, 4));
	if (g->pinned && fits)
		KUNIT_ASSERT_TRUE(w->test, g->on);
}

/* While nothing changes, each group that can run does so within one round of turns. */
static void check_fairness(struct world *w, int nr_groups)
{
	int turns = 2 * nr_groups;

	for (struct group *g = w->groups; g < w->groups + nr_groups; g++)
		if (g->on)
			check(w, g);
	for (int i = 0; i < turns; i++) {
		l2c_counters_rotate(&w->ctrs, now(w));
		tick(w);
	}
	for (struct group *g = w->groups; g < w->groups + nr_groups; g++)
		if (g->on && !g->cannot_wait && could_fit(w, g, nr_groups))
			KUNIT_ASSERT_LE_MSG(w->test, check(w, g), turns - 2, "a group starves");
}

/* An exclusive group counts only while no other does. */
static void check_exclusion(struct world *w, int nr_groups)
{
	int running = 0, exclusive = 0;

	for (struct group *g = w->groups; g < w->groups + nr_groups; g++) {
		if (g->on && g->members->request.counters) {
			running++;
			exclusive += g->exclusive;
		}
	}
	KUNIT_ASSERT_FALSE(w->test, exclusive && running > 1);
}

static void against_the_oracle(struct kunit *test)
{
	struct world *w = test->priv;
	const int nr_groups = 10;

	for (int i = 0; i < OPERATIONS; i++) {
		unsigned int what = random_below(w, 200);
		struct l2c_request *preempted;

		if (what < 90)
			change(w, &w->groups[random_below(w, nr_groups)], nr_groups);
		else if (what < 150)
			tick(w);
		else if (what < 195)
			l2c_counters_rotate(&w->ctrs, now(w));
		else if (what < 199)
			lose_power(w);
		else
			check_fairness(w, nr_groups);
		check_exclusion(w, nr_groups);

		while (what % 2 && (preempted = l2c_counters_take_preempted(&w->ctrs, 0))) {
			check(w, (struct group *)preempted->leader);
			turn_off(w, (struct group *)preempted->leader);
		}
		cond_resched();
	}

	for (struct group *g = w->groups; g < w->groups + nr_groups; g++)
		if (g->on)
			turn_off(w, g);
	KUNIT_ASSERT_EQ(test, w->started | w->ctrs.layout.used | w->ctrs.nr_waiting, 0);
}

static struct group *start_one(struct world *w, int n, unsigned int key)
{
	struct group *g = &w->groups[n];

	add_member(g, g->members, key, false);
	turn_on(w, g, false);
	return g;
}

static void take_turns(struct world *w, int turns)
{
	while (turns--) {
		tick(w);
		l2c_counters_rotate(&w->ctrs, now(w));
	}
}

static void turns_are_equal(struct kunit *test)
{
	struct world *w = test->priv;
	const int n = KEYS - 3;

	for (int i = 0; i < n; i++)
		start_one(w, i, 3 + i);
	take_turns(w, 10 * n);
	for (int i = 0; i < n; i++)
		KUNIT_ASSERT_EQ(test, check(w, &w->groups[i]), 10 * (n - COUNTERS));
}

static void a_rival_of_a_thousand_sharers(struct kunit *test)
{
	struct world *w = test->priv;

	for (int i = 0; i < MAX_GROUPS; i++)
		start_one(w, i, i == MAX_GROUPS - 1);
	take_turns(w, 10);
	for (int i = 0; i < MAX_GROUPS; i++)
		KUNIT_ASSERT_EQ(test, check(w, &w->groups[i]), 5);
}

/* The perf core does not tell a member that its leader has been closed. */
static void privileges_end_with_the_leader(struct kunit *test)
{
	struct world *w = test->priv;
	struct group *orphan = w->groups, *other;

	orphan->pinned = true;
	orphan->exclusive = true;
	start_one(w, 0, 0);
	other = start_one(w, 1, 4);
	take_turns(w, 4);
	KUNIT_ASSERT_EQ(test, check(w, other), 4);

	orphan->leader = NULL;
	l2c_counters_rotate(&w->ctrs, now(w));
	take_turns(w, 4);
	KUNIT_ASSERT_EQ(test, check(w, other), 0);
	KUNIT_ASSERT_EQ(test, check(w, orphan), 0);

	other = start_one(w, 2, 1);
	take_turns(w, 4);
	KUNIT_ASSERT_EQ(test, check(w, other), 2);
}

/* A CPU that was held up ends the wait with a time from before the owner last asked. */
static void a_stale_time_hides_no_wait(struct kunit *test)
{
	struct world *w = test->priv;
	struct l2c_request *waiter;
	u64 stale = now(w);

	start_one(w, 0, 0);
	waiter = &start_one(w, 1, 1)->members->request;
	tick(w);
	l2c_request_missed(waiter, now(w));
	tick(w);
	l2c_counters_rotate(&w->ctrs, stale);
	KUNIT_ASSERT_EQ(test, waiter->state, L2C_RUNNING);
	KUNIT_ASSERT_TRUE(test, l2c_request_missed(waiter, now(w)) > 0);
	tick(w);
	KUNIT_ASSERT_EQ(test, l2c_request_missed(waiter, now(w)), 0);
}

static int init(struct kunit *test)
{
	struct world *w = kunit_kzalloc(test, sizeof(*w), GFP_KERNEL);

	if (!w)
		return -ENOMEM;
	w->test = test;
	w->powered = true;
	w->hw.family = &fake_family;
	w->hw.counters = BIT(COUNTERS) - 1;
	w->hw.width = 32;
	l2c_counters_init(&w->ctrs, &w->hw);
	w->ctrs.accessible = true;
	l2c_counters_sync(&w->ctrs);
	test->priv = w;
	return 0;
}

static struct kunit_case cases[] = {
	KUNIT_CASE(against_the_oracle),
	KUNIT_CASE(turns_are_equal),
	KUNIT_CASE(a_rival_of_a_thousand_sharers),
	KUNIT_CASE(privileges_end_with_the_leader),
	KUNIT_CASE(a_stale_time_hides_no_wait),
	{}
};

static struct kunit_suite suite = {
	.name = "l2cache_bank",
	.init = init,
	.test_cases = cases,
};

kunit_test_suite(suite);

MODULE_DESCRIPTION("KUnit tests of l2cache_pmu's sharing and turns");
MODULE_LICENSE("GPL");
