/* SPDX-License-Identifier: GPL-2.0-only */
/* For programs that test the module from inside the guest. */
#ifndef L2TEST_H
#define L2TEST_H

#include <errno.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "l2cache_config.h"
#include "port.h"

#define ARRAY_SIZE(a)	((int)(sizeof(a) / sizeof((a)[0])))
#define __printf(a, b)	__attribute__((format(printf, a, b)))
#define noinline	__attribute__((noinline, noclone))
#define PMUS		"/sys/bus/event_source/devices"
#define HOTPLUG_STATES	"/sys/devices/system/cpu/hotplug/states"
/* Build ids and BPF side-band events take the emulator seconds, and are not ours. */
#define RECORD		"perf record -o /tmp/perf.data -B -N --no-bpf-event " \
			"--proc-map-timeout 30000 "
#define SCRIPT		"perf script -i /tmp/perf.data 2>/dev/null "
#define REPORT		"perf report -i /tmp/perf.data "
#define INSMOD		"insmod /l2cache_pmu.ko"
#define RMMOD		"rmmod l2cache_pmu"
#define MS		1000000ULL
#define WRAP		(1ULL << 32)

/* check.c: a failed check ends the process. */
void __printf(3, 4) __attribute__((noreturn)) fail_at(const char *file, int line,
						      const char *fmt, ...);
void check_range(const char *file, int line, const char *what, int64_t value,
		 int64_t low, int64_t high);
void check_text(const char *file, int line, const char *text, const char *wanted, bool whole);

#define CHECK(ok)		((ok) ? (void)0 : fail_at(__FILE__, __LINE__, "%s", #ok))
#define WITHIN(v, low, high)	check_range(__FILE__, __LINE__, #v, v, low, high)
#define EQUAL(v, wanted) ({					\
	int64_t __wanted = (wanted);				\
								\
	check_range(__FILE__, __LINE__, #v, v, __wanted, __wanted);	\
})
#define SAME(text, wanted)	check_text(__FILE__, __LINE__, text, wanted, true)
#define HAS(text, wanted)	check_text(__FILE__, __LINE__, text, wanted, false)

/* system.c; strings are never freed, since each test is a short process. */
__printf(1, 2) char *str(const char *fmt, ...);
__printf(1, 2) char *slurp(const char *fmt, ...);
bool __printf(1, 2) exists(const char *fmt, ...);
int __printf(2, 3) spill(const char *text, const char *fmt, ...);
/* Both return standard output and error together; sh() fails unless the status is 0. */
__printf(1, 2) char *sh(const char *fmt, ...);
__printf(2, 3) char *sh_status(int *status, const char *fmt, ...);
int count_text(const char *text, const char *wanted);
uint64_t now_ns(void);
void sleep_ms(int ms);
void spin_ns(uint64_t ns);
void pin(int cpu);
void set_online(int cpu, bool online);
void join(pid_t child);
void end_process(pid_t child);
/* Zeroed, and shared with later children. */
void *shared_memory(size_t size);
/* The lines logged since the last call, without time stamps and routine remarks. */
char *new_log(void);

/* Polls until @done holds, and fails by name if that takes ten seconds. */
#define AWAIT(done) ({								\
	for (uint64_t __end = now_ns() + 10000 * MS; !(done); sleep_ms(1))	\
		if (now_ns() > __end)						\
			fail_at(__FILE__, __LINE__, "never came true: %s", #done); \
})

/* "child = SPAWN({ statements });" runs them in a process that dies with us. */
pid_t fork_child(void);
#define SPAWN(...) ({				\
	pid_t __pid = fork_child();		\
						\
	if (!__pid) {				\
		(__VA_ARGS__);			\
		_exit(0);			\
	}					\
	__pid;					\
})

#define AS_USER(...) join(SPAWN({ CHECK(!setgid(1000) && !setuid(1000)); (__VA_ARGS__); }))

/* machine.c */
struct pmu {
	char *name;
	int type;
	int id;
	int nr_cpus;
	int cpus[16];
	int counters;
};

enum ability {
	ANY		= 0,
	FILTER		= 0x1,	/* samples name their cause */
	NO_FILTER	= 0x2,
	L2CORE		= 0x4,
	TIMER		= 0x8,	/* a timer takes the samples */
	COLUMNS		= 0x10,	/* Qualcomm's event matrix */
	PRELOAD		= 0x20,	/* and counters that are not fixed */
	LOCAL		= 0x40,	/* only the cluster's own CPUs reach it */
	REMOTE		= 0x80,
	FALKOR		= 0x100,
	KRYO		= 0x200,
	DSU		= 0x400,
	SM6115		= 0x800,
	NEW_PERF	= 0x1000,	/* 6.12 or later */
	RECORDS		= 0x2000,	/* from 6.1: samples have tasks, losses are reported */
	OLD_KERNEL	= 0x4000,
	CYCLES		= 0x8000,
	MIGRATES_ALL	= 0x10000,	/* the perf core migrates all events in one call */
	SHIM		= 0x20000,	/* the module is the full build */
	PLAIN		= 0x40000,
	UNLOADS		= 0x80000,	/* the full build, or the plain one from Linux 6.16 */
};

extern struct pmu pmus[], l2core;
extern int nr_pmus, nr_cpus;
extern unsigned int abilities;
/* The first two clusters; each has two cores or more on most test machines. */
#define A	(&pmus[0])
#define B	(&pmus[1])

/* The rest of a line of the machine's file (tools/vm/machines) that starts so, or NULL. */
char *machine_says(const char *start);
void discover(void);
int server(const struct pmu *pmu);
int sibling(const struct pmu *pmu);
void set_cluster_online(const struct pmu *pmu, bool online);
int irq_number(const struct pmu *pmu);
long irq_count(const struct pmu *pmu);
int irq_cpu(const struct pmu *pmu);
/* Codes that only injection causes. The first eight need no common column. */
extern int nr_codes;
extern uint64_t cycles_code;
int code(int n);
/* The same column as code(n). */
static inline int rival(int n)
{
	return code(n + 8);
}

void mute_debug_kernel(void);
void burst(int code, uint64_t n);
void cause(int cpu, int code, uint64_t n);
void cause_steadily(int codes, int ms);

/* event.c */
struct request {
	const struct pmu *pmu;	/* NULL for a software event */
	const int *cpu;		/* default: the serving CPU, or any for l2core */
	const int *group;
	pid_t pid;		/* for l2core on any CPU; default: this process */
	unsigned long flags;
	struct perf_event_attr attr;
};

struct reading {
	uint64_t count, enabled, running, lost;
};

/* The event was on a counter for all the time that it was enabled. */
static inline bool ran_between(const struct reading *last, const struct reading *r)
{
	return r->running - last->running == r->enabled - last->enabled;
}

#define ON(n)	.cpu = &(int){ n }
#define IN(fd)	.group = &(int){ fd }
/* TRY returns a descriptor or a negative errno; OPEN must succeed. */
#define TRY(which, event, ...) \
	try_open((struct request){ .pmu = which, .attr.config = event, __VA_ARGS__ })
#define OPEN(...)	must_open(__FILE__, __LINE__, TRY(__VA_ARGS__))

int try_open(struct request request);
int must_open(const char *file, int line, int fd);
struct reading reading(int fd);
uint64_t count(int fd);
void enable(int fd);
void disable(int fd);
/* The count in a line of "perf stat -x," that has @what; fails unless it ran throughout. */
uint64_t stat_count(const char *output, const char *what);

/* profile.c */
void profile(const char *const *texts);
void profile_module(void);

/* ring.c */
#define SAMPLE_TYPE	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | \
			 PERF_SAMPLE_PERIOD | PERF_SAMPLE_DATA_SRC)
#define EVERY(n)	.attr.sample_period = (n), .attr.sample_type = SAMPLE_TYPE
#define HERTZ(n)	.attr.freq = 1, .attr.sample_freq = (n), .attr.sample_type = SAMPLE_TYPE

struct sample {
	struct perf_event_header header;
	uint64_t ip;
	int32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
	uint64_t period;
	uint64_t data_src;
};

struct perf_event_mmap_page *ring_map(int fd, int pages);
bool ring_next(struct perf_event_mmap_page *ring, struct sample *sample);

uint64_t ring_weight(struct perf_event_mmap_page *ring);
#define for_each_sample(s, ring) for (struct sample s; ring_next(ring, &s);)

/* guest/harness.c */

/*
 * What a test's result can depend on. The plan repeats it on other kernels (each
 * with its own perf), on other machines, or on every pairing of the two.
 */
enum varies {
	NEITHER,
	KERNEL,
	FAMILY,
	BOTH = KERNEL | FAMILY,
};

void add_test(const char *name, unsigned int needs, enum varies varies, void (*run)(void));
/* A NAME=VALUE argument of the test program, or else of the machine's "expect" lines. */
const char *expected(const char *name);

/* The plan reads these from the source, so each must stand on one line. */
#define TEST(suite, name, needs, varies)					\
	static void suite##_##name(void);					\
	static void __attribute__((constructor)) add_##suite##_##name(void)	\
	{									\
		add_test(#suite "." #name, needs, varies, suite##_##name);	\
	}									\
	static void suite##_##name(void)

#endif
