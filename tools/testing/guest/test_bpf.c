// SPDX-License-Identifier: GPL-2.0-only
/* Reading events from BPF programs and tracepoints, which can run almost anywhere. */
#include <linux/bpf.h>
#include <sys/syscall.h>

#include "l2test.h"

#define BPF(command, ...) ({								\
	union bpf_attr __attr;								\
											\
	memset(&__attr, 0, sizeof(__attr));						\
	__VA_ARGS__;									\
	syscall(SYS_bpf, command, &__attr, sizeof(__attr));				\
})

/* A program that returns the low half of the event's count, or a negative errno. */
static int load_reader(enum bpf_prog_type type, int event)
{
	int key = 0, program;
	int map = BPF(BPF_MAP_CREATE, __attr.map_type = BPF_MAP_TYPE_PERF_EVENT_ARRAY,
		      __attr.key_size = 4, __attr.value_size = 4, __attr.max_entries = 1);
	struct bpf_insn text[] = {
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_1, BPF_PSEUDO_MAP_FD, .imm = map }, {},
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_2, .imm = key },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_perf_event_read },
		{ BPF_JMP | BPF_EXIT },
	};

	EQUAL(BPF(BPF_MAP_UPDATE_ELEM, __attr.map_fd = map, __attr.key = (uintptr_t)&key,
		  __attr.value = (uintptr_t)&event), 0);
	program = BPF(BPF_PROG_LOAD, __attr.prog_type = type, __attr.insns = (uintptr_t)text,
		      __attr.insn_cnt = ARRAY_SIZE(text), __attr.license = (uintptr_t)"GPL");
	CHECK(program >= 0);
	return program;
}

static int run_on(int cpu, int program)
{
	union bpf_attr attr = {};

	attr.test.prog_fd = program;
	attr.test.flags = BPF_F_TEST_RUN_ON_CPU;
	attr.test.cpu = cpu;
	EQUAL(syscall(SYS_bpf, BPF_PROG_TEST_RUN, &attr, sizeof(attr)), 0);
	return attr.test.retval;
}

/* From any other CPU the perf core refuses, unless that CPU can reach the registers. */
TEST(bpf, reads_are_exact, ANY)
{
	int fd = OPEN(B, code(0)), program = load_reader(BPF_PROG_TYPE_RAW_TRACEPOINT, fd), n;

	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		cause(B->cpus[1], code(0), 100);
		n = run_on(cpu, program);
		if (cpu == server(B) || n != -EINVAL)
			EQUAL(n, 100 * (cpu + 1));
	}
}

/* This function runs under the cluster's lock, which the program's read wants too. */
TEST(bpf, read_from_inside_the_driver, ANY)
{
	struct pmu kprobes = { .type = atoi(slurp(PMUS "/kprobe/type")) };
	int fd = OPEN(A, code(0)), program = load_reader(BPF_PROG_TYPE_KPROBE, fd);
	int probe = OPEN(&kprobes, 0, ON(server(A)), .attr.kprobe_func = (uintptr_t)"l2c_count_read");

	EQUAL(ioctl(probe, PERF_EVENT_IOC_SET_BPF, program), 0);
	cause(server(A), code(0), 7);
	EQUAL(count(fd), 7);
	/* The probe counts a hit only if the program has returned other than 0. */
	burst(code(0), 7);
	EQUAL(count(fd), 14);
	CHECK(count(probe) > 0);
}

/* This tracepoint fires under the timers' lock; lockdep objects if we take that under ours. */
TEST(bpf, read_under_the_timer_lock, ANY)
{
	struct pmu tracepoints = { .type = PERF_TYPE_TRACEPOINT };
	int id = atoi(slurp("/sys/kernel/debug/tracing/events/timer/hrtimer_start/id"));
	int fd = OPEN(A, code(0)), program = load_reader(BPF_PROG_TYPE_TRACEPOINT, fd);
	int probe = OPEN(&tracepoints, id, ON(server(A)));

	EQUAL(ioctl(probe, PERF_EVENT_IOC_SET_BPF, program), 0);
	ring_map(OPEN(A, code(1), HERTZ(1000)), 64);
	cause(server(A), code(0), 7);
	for (int i = 0; i < 100; i++) {
		burst(code(1), 10000);
		sleep_ms(1);
	}
	EQUAL(count(fd), 7);
	CHECK(count(probe) > 0);
}

/* We cannot run the program, and must not write what it might have filtered out. */
TEST(bpf, samples_with_a_program_are_lost, ANY)
{
	int fd = OPEN(A, code(0), EVERY(1000));
	int program = load_reader(BPF_PROG_TYPE_PERF_EVENT, OPEN(A, code(1)));
	struct perf_event_mmap_page *ring = ring_map(fd, 1);

	EQUAL(ioctl(fd, PERF_EVENT_IOC_SET_BPF, program), 0);
	cause(server(A), code(0), 3000);
	while (!reading(fd).lost)
		sleep_ms(1);
	EQUAL(reading(fd).lost, 3);
	EQUAL(ring->data_head, 0);
}
