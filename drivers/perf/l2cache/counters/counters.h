/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * This folder manages the counters of one unit: what each counts, its 64-bit total, and which
 * events use it or wait for it. It knows nothing of perf, locks or clocks. The caller holds
 * the unit's lock, and passes the time in nanoseconds where that matters.
 *
 * An event is represented here by a request. A request has one claim for each counter that it
 * needs. A selector says what a counter counts. On some hardware, all counters that watch one
 * column of the event matrix must select the same code in it.
 */
#ifndef L2CACHE_COUNTERS_H
#define L2CACHE_COUNTERS_H

#include "l2cache_hw.h"

/**
 * struct l2c_layout - which counter counts what; see l2c_layout_init()
 * @used: the counters that are in use
 * @shareable: the counters that other claims may share, or that were shareable when last used
 * @selected: the counters that have a selector
 * @column: for each column, its code and the counters whose selector is in that column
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
 * struct l2c_claim - a request's need for one counter; see l2c_claim_init()
 * @sel: what the claim counts
 * @base: the claim's count is @base plus what @total points to
 * @total: points to its counter's total, or to a zero while the claim has no counter
 * @next: the next claim of the same request
 * @counter: the counter that the claim has, or had last
 * @home: @counter as a mask if the claim may take it again without a search; otherwise 0
 * @target: if the counter is preloaded, the count at which it is to overflow
 * @listener: for the use of whoever sets @target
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
 * enum l2c_request_state - the state of a request
 * @L2C_RUNNING: it has its counters
 * @L2C_WAITING: it is in the queue for counters, which only units with l2core have
 * @L2C_PREEMPTED: it has lost its counters and cannot wait, and its CPU has yet to act on that
 * @L2C_OUT: it is on none of the unit's lists
 */
enum l2c_request_state {
	L2C_RUNNING,
	L2C_WAITING,
	L2C_PREEMPTED,
	L2C_OUT,
};

/**
 * struct l2c_request - the counters' view of one event
 * @node: on the list for its state, next to the other members of its group
 * @next: chains the requests that are passed to one call
 * @member: the next member of its group on that list, or NULL
 * @counters: the counters of its claims while it is running; otherwise 0
 * @state: an enum l2c_request_state
 * @leads: it is the first member of its group on the list
 * @ran: it has had its counters at some time since the last l2c_request_missed()
 * @leaving: its event has been deleted, but may be added again in the same batch
 * @since: the time at which it began to go without counters, or 0
 * @waited: the time without counters that l2c_request_missed() has yet to report
 * @cpu: the CPU of its event
 * @pinned: its group is pinned, and so is never rotated
 * @exclusive: its group must have the unit to itself
 * @cannot_wait: it is refused or preempted where another request would join the queue
 * @alone: it preloads its counters for sampling, and so cannot share them
 * @leader: the group leader that @pinned and @exclusive were copied from
 * @leader_now: points at event->group_leader. If that no longer equals @leader, the group was
 *	broken up, and @pinned and @exclusive no longer apply.
 * @claim: its first claim, which is usually its only one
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
 * enum l2c_register_state - what is known about the registers
 * @L2C_LIVE: they hold what the driver last wrote
 * @L2C_LOST: they may hold anything, and need a reset
 * @L2C_UNTOUCHED: they need a reset, and the driver has never written to them
 * @L2C_UNSEEN: they need a reset, and the driver has never even read them
 * @L2C_SHUT: they must not be accessed again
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
 * @hw: the back end's description of the hardware
 * @ops: the back end's register operations
 * @state: the state of the registers
 * @accessible: the holder of the unit's lock may access the registers from its CPU
 * @zeroes: a copy of the family's program_zeroes
 * @running: the counters that are started
 * @suspended: the counters that ran before a possible power loss, and may have survived it
 * @wraps_added: the counters whose overflow flag is set, and whose wrap is in the total
 *	already
 * @list: the requests in each state, oldest first
 * @nr_waiting: the number of groups in the queue
 * @crowd: the most requests that one preemption has evicted since the queue was last empty
 * @layout: which counter counts what
 * @counter: each counter's total
 * @holders: how many claims use each counter
 * @preloaded: for each counter that is in use and not shareable, its claim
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

/* layout.c. With a layout of its own, a caller can try whether a group could ever fit. */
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

/* preempt.c. The second flag means the requests that the new group's CPU has just deleted. */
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

/* Some hardware tells which counters it has only after its first reset. */
static inline bool l2c_counters_were_reset(const struct l2c_counters *ctrs)
{
	return ctrs->state <= L2C_LOST;
}

/* The counters that interrupt when a claim reaches its target. */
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

/* Has l2c_request_missed() anything to report? The caller need not hold the lock. */
static inline bool l2c_request_has_missed(const struct l2c_request *request)
{
	/* A wait that begins just now is found the next time. */
	return data_race(request->since | request->waited);
}

#endif /* L2CACHE_COUNTERS_H */
