/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A bank is the counters of one unit: what each counts, its 64-bit total, who
 * holds it and who waits. It knows nothing of perf, locks or clocks. The caller
 * holds the unit's lock, and passes the time in nanoseconds where it matters.
 */
#ifndef L2CACHE_COUNTERS_H
#define L2CACHE_COUNTERS_H

#include "l2cache_hw.h"

/**
 * struct l2c_layout - which counter counts what; see l2c_layout_init()
 * @used: counters in use
 * @shareable: counters that others may join, or that were last used so
 * @selected: counters that have a selector
 * @column: the code of each column in use, and the counters that watch it, or did last
 * @selector: what each counter counts, or counted last
 */
struct l2c_layout {
	u32 used;
	u32 shareable;
	u32 selected;
	struct {
		u64 code;
		u32 counters;
	} column[L2C_MAX_COLUMNS];
	struct l2c_selector selector[L2C_MAX_COUNTERS];
};

/**
 * struct l2c_claim - a request's need of one counter; see l2c_claim_init()
 * @sel: what it counts
 * @base: its count, less @total
 * @total: that of its counter, or a zero while it has none
 * @next: the next claim of its request
 * @counter: the one that it has, or had last
 * @home: the same as a mask, if the claim may go back to it with no search
 * @target: for a request that is alone, the count at which to interrupt
 * @listener: for whoever set @target
 */
struct l2c_claim {
	struct l2c_selector sel;
	u64 base;
	const u64 *total;
	struct l2c_claim *next;
	unsigned int counter;
	u32 home;
	u64 target;
	void *listener;
};

/**
 * enum l2c_request_state - where a request is
 * @L2C_RUNNING: it has its counters
 * @L2C_WAITING: it is in the queue for them
 * @L2C_PREEMPTED: it lost them and cannot wait, and its owner is yet to hear of it
 * @L2C_OUT: the bank does not know it
 */
enum l2c_request_state {
	L2C_RUNNING,
	L2C_WAITING,
	L2C_PREEMPTED,
	L2C_OUT,
};

/**
 * struct l2c_request - one event, as the bank sees it
 * @node: on the bank's list for its standing, next to the rest of its group
 * @next: chains the requests that are passed in one call
 * @member: the one after it in its group, or NULL
 * @counters: those of its claims, while it is seated
 * @state: an enum l2c_request_state
 * @leads: it is the first of its group on the list
 * @ran: it has been seated since l2c_request_missed()
 * @leaving: its owner has given it up, but may yet change its mind
 * @since: when it began to go without counters, or 0
 * @waited: the time without counters that l2c_request_missed() is yet to report
 * @cpu: where its owner runs
 * @pinned: it does not take turns
 * @exclusive: its group wants the bank to itself
 * @cannot_wait: it is refused or ousted, where another would wait
 * @alone: it preloads its counters, and so cannot share them
 * @leader: names the group that @pinned and @exclusive came from
 * @leader_now: points to the name of its present group; they lapse when that differs
 * @claim: its first, and mostly its only one
 */
struct l2c_request {
	struct list_head node;
	struct l2c_request *next;
	struct l2c_request *member;
	u32 counters;
	u8 state;
	bool leads;
	bool ran;
	bool leaving;
	u64 since;
	u64 waited;
	int cpu;
	bool pinned;
	bool exclusive;
	bool cannot_wait;
	bool alone;
	const void *leader;
	void *const *leader_now;
	struct l2c_claim claim;
};

#define l2c_for_each_claim(c, request) \
	for (struct l2c_claim *(c) = &(request)->claim; (c); (c) = (c)->next)

/**
 * struct l2c_counter - one hardware counter
 * @total: all that it has ever counted
 * @last: the register's value when @total was last brought up to date
 * @before: its value the time before
 * @max: the register's largest value
 */
struct l2c_counter {
	u64 total;
	u64 max;
	u64 last;
	u64 before;
};

/**
 * enum l2c_register_state - what is known of the registers
 * @L2C_LIVE: they hold what the bank last put there
 * @L2C_LOST: they may hold anything, and need a reset
 * @L2C_UNTOUCHED: the same, and they have never been written
 * @L2C_UNSEEN: the same, and they have never been read
 * @L2C_SHUT: they must not be touched again
 */
enum l2c_register_state {
	L2C_LIVE,
	L2C_LOST,
	L2C_UNTOUCHED,
	L2C_UNSEEN,
	L2C_SHUT,
};

/**
 * struct l2c_counters - the counters of one unit
 * @hw: the back end's description
 * @ops: its register operations
 * @state: of the registers
 * @accessible: the caller may touch the registers; set by whoever takes the lock
 * @zeroes: as program_zeroes in the family
 * @running: counters that are started
 * @suspended: those that ran when the state was lost, and that may have survived
 * @wraps_added: counters whose overflow flag is set, but already in the total
 * @list: the requests of each standing, oldest first
 * @nr_waiting: how many groups wait
 * @crowd: the most requests that one eviction has moved, since the queue was empty
 * @layout: which counter counts what
 * @counter: their totals
 * @holders: how many claims have each
 * @preloaded: the claim of each used counter that is not shareable
 */
struct l2c_counters {
	struct l2c_hw *hw;
	const struct l2c_ops *ops;
	enum l2c_register_state state;
	bool accessible;
	bool zeroes;
	u32 running;
	u32 suspended;
	u32 wraps_added;
	struct list_head list[L2C_OUT];
	unsigned int nr_waiting;
	unsigned int crowd;
	struct l2c_layout layout;
	struct l2c_counter counter[L2C_MAX_COUNTERS];
	unsigned int holders[L2C_MAX_COUNTERS];
	struct l2c_claim *preloaded[L2C_MAX_COUNTERS];
};

/* layout.c: a layout of one's own tells whether a group could ever fit. */
void l2c_layout_init(struct l2c_layout *layout);
int l2c_layout_get(struct l2c_layout *layout, u32 present, const struct l2c_selector *sel,
		   bool alone);

/* count.c */
void l2c_counters_init(struct l2c_counters *ctrs, struct l2c_hw *hw);
void l2c_counters_identify(struct l2c_counters *ctrs);
void l2c_counters_sync(struct l2c_counters *ctrs);
void l2c_counters_suspend(struct l2c_counters *ctrs);
void l2c_counters_forget(struct l2c_counters *ctrs);
void l2c_counters_quiesce(struct l2c_counters *ctrs, bool for_good);
void l2c_counters_read(struct l2c_counters *ctrs, u32 counters);
u32 l2c_counters_overflows(struct l2c_counters *ctrs);
void l2c_counters_set_target(struct l2c_counters *ctrs, struct l2c_request *request,
			     struct l2c_claim *claim, u64 target);

/* sched.c */
void l2c_counters_recall(struct l2c_counters *ctrs, struct l2c_request *group);
bool l2c_counters_admit(struct l2c_counters *ctrs, struct l2c_request *group);
void l2c_counters_leave(struct l2c_counters *ctrs, struct l2c_request *chain);

/* preempt.c. The leavers are those of the newcomer's own CPU, pinned or not. */
#define L2C_EVICT_FLEXIBLE	BIT(0)
#define L2C_EVICT_DELETED	BIT(1)

bool l2c_counters_preempt(struct l2c_counters *ctrs, struct l2c_request *group, unsigned int whom,
			  u64 now);
void l2c_counters_defer(struct l2c_counters *ctrs, struct l2c_request *group, u64 now);

/* rotate.c, which only the full build has */
void l2c_counters_fill(struct l2c_counters *ctrs, u64 now);
void l2c_counters_rotate(struct l2c_counters *ctrs, u64 now);
struct l2c_request *l2c_counters_take_preempted(struct l2c_counters *ctrs, int cpu);
s64 l2c_request_missed(struct l2c_request *request, u64 now);

/* Until the first reset, a bank may not know which counters it has. */
static inline bool l2c_counters_were_reset(const struct l2c_counters *ctrs)
{
	return ctrs->state <= L2C_LOST;
}

/* The counters that interrupt at an alarm, and not only at a lap. */
static inline u32 l2c_counters_preloaded(const struct l2c_counters *ctrs)
{
	return ctrs->layout.used & ~ctrs->layout.shareable;
}

extern const u64 l2c_no_total;

static inline void l2c_claim_init(struct l2c_claim *claim, struct l2c_selector sel)
{
	*claim = (struct l2c_claim){ .sel = sel, .total = &l2c_no_total };
}

/* A count is as new as the last l2c_counters_read() of its counter. */
static inline u64 l2c_claim_count(const struct l2c_claim *claim)
{
	return claim->base + *claim->total;
}

/* This may be asked without the lock: is there anything for l2c_request_missed() to report? */
static inline bool l2c_request_has_missed(const struct l2c_request *request)
{
	/* A wait that begins just now is found the next time. */
	return data_race(request->since | request->waited);
}

#endif /* L2CACHE_COUNTERS_H */
