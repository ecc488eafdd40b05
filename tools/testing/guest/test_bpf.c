// SPDX-License-Identifier: GPL-2.0-only
/* Reading events from BPF programs and tracepoints, which can run almost anywhere. */
#include <linux/bpf.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "l2test.h"

#define BPF(command, ...) ({								\
	union bpf_attr __attr;								\
											\
	memset(&__attr, 0, sizeof(__attr));						\
	__VA_ARGS__;									\
	syscall(SYS_bpf, command, &__attr, sizeof(__attr));				\
})

static int result_map;

static int new_map(enum bpf_map_type type)
{
	return BPF(BPF_MAP_CREATE, __attr.map_type = type, __attr.key_size = sizeof(int),
		   __attr.value_size = sizeof(int), __attr.max_entries = 1);
}

/* A program that keeps and returns the low half of the event's count, or a negative errno. */
static int load_reader(enum bpf_prog_type type, int event)
{
	int events = new_map(BPF_MAP_TYPE_PERF_EVENT_ARRAY), results = new_map(BPF_MAP_TYPE_ARRAY);
	int key = 0, program;
	struct bpf_insn text[] = {
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_1, BPF_PSEUDO_MAP_FD, .imm = events }, {},
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_2, .imm = key },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_perf_event_read },
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_1, BPF_PSEUDO_MAP_VALUE, .imm = results }, {},
		{ BPF_STX | BPF_W | BPF_MEM, BPF_REG_1, BPF_REG_0 },
		{ BPF_JMP | BPF_EXIT },
	};

	result_map = results;
	EQUAL(BPF(BPF_MAP_UPDATE_ELEM, __attr.map_fd = events, __attr.key = (uintptr_t)&key,
		  __attr.value = (uintptr_t)&event), 0);
	program = BPF(BPF_PROG_LOAD, __attr.prog_type = type, __attr.insns = (uintptr_t)text,
		      __attr.insn_cnt = ARRAY_SIZE(text), __attr.license = (uintptr_t)"GPL");
	CHECK(program >= 0);
	return program;
}

static int last_result(void)
{
	int key = 0, result = 0;

	EQUAL(BPF(BPF_MAP_LOOKUP_ELEM, __attr.map_fd = result_map, __attr.key = (uintptr_t)&key,
		  __attr.value = (uintptr_t)&result), 0);
	return result;
}

/* The program runs on every CPU; the probe counts its results other than 0 on that of @pmu. */
static int read_at(const char *tracepoint, const struct pmu *pmu, int event)
{
	struct pmu tracepoints = { .type = PERF_TYPE_TRACEPOINT };
	int id = atoi(slurp("/sys/kernel/debug/tracing/events/%s/id", tracepoint));
	int probe = OPEN(&tracepoints, id, ON(server(pmu)));
	int program = load_reader(BPF_PROG_TYPE_TRACEPOINT, event);

	EQUAL(ioctl(probe, PERF_EVENT_IOC_SET_BPF, program), 0);
	return probe;
}

/*
 * From any other CPU the perf core refuses, unless that CPU can reach the registers.
 * Linux 6.1 refuses even then.
 */
TEST(bpf, reads_are_exact, ANY, BOTH)
{
	bool from_anywhere = abilities & REMOTE && abilities & NEW_PERF;

	read_at("task/task_rename", B, OPEN(B, code(0)));
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		cause(B->cpus[1], code(0), 100);
		pin(cpu);
		prctl(PR_SET_NAME, "l2test");
		EQUAL(last_result(), cpu == server(B) || from_anywhere ? 100 * (cpu + 1) : -EINVAL);
	}
}

/* This function runs under the cluster's lock, which the program's read wants too. */
TEST(bpf, read_from_inside_the_driver, ANY, BOTH)
{
	struct pmu kprobes = { .type = atoi(slurp(PMUS "/kprobe/type")) };
	int fd = OPEN(A, code(0)), program = load_reader(BPF_PROG_TYPE_KPROBE, fd);
	int probe = OPEN(&kprobes, 0, ON(server(A)),
			 .attr.kprobe_func = (uintptr_t)"l2c_counters_read");

	EQUAL(ioctl(probe, PERF_EVENT_IOC_SET_BPF, program), 0);
	cause(server(A), code(0), 7);
	EQUAL(count(fd), 7);
	/* The probe counts a hit only if the program has returned other than 0. */
	burst(code(0), 7);
	EQUAL(count(fd), 14);
	CHECK(count(probe) > 0);
}

/* This tracepoint fires under the timers' lock; lockdep objects if we take that under ours. */
TEST(bpf, read_under_the_timer_lock, ANY, BOTH)
{
	int fd = OPEN(A, code(0)), probe = read_at("timer/hrtimer_start", A, fd);

	ring_map(OPEN(A, code(1), HERTZ(1000)), 64);
	cause(server(A), code(0), 7);
	for (int i = 0; i < 100; i++) {
		burst(code(1), 10000);
		sleep_ms(1);
	}
	EQUAL(count(fd), 7);
	CHECK(count(probe) > 0);
}

/* The program returns the other event's count, and 0 drops the sample. */
static void check_program(const struct pmu *pmu)
{
	int fd = OPEN(pmu, code(0), EVERY(1000)), other = OPEN(A, code(1));
	int program = load_reader(BPF_PROG_TYPE_PERF_EVENT, other), samples = 0;
	struct perf_event_mmap_page *ring = ring_map(fd, 1);

	EQUAL(ioctl(fd, PERF_EVENT_IOC_SET_BPF, program), 0);
	cause(server(A), code(0), 1000);
	sleep_ms(50);
	EQUAL(ring->data_head, 0);
	for (int i = 1; i <= 3; i++) {
		uint64_t head = ring->data_head;

		burst(code(1), 1);
		burst(code(0), 1000);
		/* Wait on the ring: the kernel runs no program while its CPU is in a map lookup. */
		AWAIT(__atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE) != head);
		EQUAL(last_result(), i);
	}
	for_each_sample(s, ring)
		samples += s.period == 1000;
	EQUAL(samples, 3);
	EQUAL(count(fd), 4000);
	EQUAL(reading(fd).lost, 0);
}

TEST(bpf, a_program_runs_at_each_overflow, SHIM, BOTH)
{
	check_program(A);
}

TEST(bpf, a_program_runs_for_a_task, L2CORE, KERNEL)
{
	check_program(&l2core);
}

/* The program reads another event just before the first read of the group. */
TEST(bpf, a_read_nested_in_a_group_read, ANY, KERNEL)
{
	struct pmu kprobes = { .type = atoi(slurp(PMUS "/kprobe/type")) };
	int leader = OPEN(A, code(0), .attr.read_format = PERF_FORMAT_GROUP);
	int probe = OPEN(&kprobes, 0, ON(server(A)), .attr.kprobe_func = (uintptr_t)"l2c_pmu_read");
	uint64_t values[3];

	OPEN(A, code(1), IN(leader));
	EQUAL(ioctl(probe, PERF_EVENT_IOC_SET_BPF,
		    load_reader(BPF_PROG_TYPE_KPROBE, OPEN(A, code(2)))), 0);
	cause(server(A), code(0), 500);
	burst(code(1), 60);
	burst(code(2), 7);
	EQUAL(read(leader, values, sizeof(values)), sizeof(values));
	EQUAL(last_result(), 7);
	EQUAL(values[1], 500);
	EQUAL(values[2], 60);
}
