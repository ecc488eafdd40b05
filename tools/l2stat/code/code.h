/* SPDX-License-Identifier: GPL-2.0-only */
/* From the addresses in perf's samples to functions, source lines and variables. */
#ifndef L2STAT_CODE_H
#define L2STAT_CODE_H

#include "base/process.h"

/* symbols.c: one ELF file. */
struct image;

/* Whether l2stat was built with libdw. Without it, no file can be read. */
bool symbols_are_built_in(void);
/* Never NULL, but an image may know nothing. A file that is newer than @recorded is not read. */
struct image *image_open(const char *path, time_t recorded);
/*
 * How far the file was moved, if its code at @offset is mapped at @start.
 * Returns false if that is not known.
 */
bool image_bias(struct image *i, uint64_t start, uint64_t offset, uint64_t *bias);
/* The rest take the file's own addresses. Whether that one is in a segment, such as .bss: */
bool image_has(struct image *i, uint64_t address);
/* As FILE:LINE, for the caller to free; or NULL. */
char *image_line(struct image *i, uint64_t address);
/* The function or variable that has this address, or NULL. */
const char *image_symbol(struct image *i, uint64_t address, uint64_t *start);
bool image_instruction(struct image *i, uint64_t address, uint32_t *instruction);

/* spaces.c: what each process has mapped. */
struct mapping {
	uint64_t start, end, offset;
	struct file {
		char *path;
		struct image *image;	/* NULL until it is needed */
	} *file;
	bool executable;
	uint64_t shared_file;	/* a number for the file, if other processes see its writes; or 0 */
};

struct space {
	uint64_t number;	/* no other space has it, even for the same pid */
	pid_t pid;
	struct mapping *mappings;	/* in the order of their addresses */
	int n;
};

struct spaces {
	void *processes, *threads, *files;	/* maps, and a tree */
	uint64_t nr_spaces;
	time_t recorded;
	bool live;		/* the recording has just been made, so its pids still hold */
};

/* A space lives until the end, even if its process goes on to run another program. */
struct space *space_of(struct spaces *s, pid_t pid);
void spaces_map(struct spaces *s, pid_t pid, struct mapping m, const char *path);
void spaces_fork(struct spaces *s, pid_t pid, pid_t tid, pid_t parent_pid, pid_t parent_tid);
void spaces_name(struct spaces *s, pid_t pid, pid_t tid, const char *name, bool exec);
void spaces_exit(struct spaces *s, pid_t tid);
bool spaces_has_exited(struct spaces *s, pid_t tid);
const char *spaces_thread_name(struct spaces *s, pid_t tid);
const struct mapping *space_find(const struct space *space, uint64_t address);

/* An address within one ELF file. @image is NULL if it is in none. */
struct place {
	struct image *image;
	uint64_t address;
};

struct place spaces_locate(struct spaces *s, const struct space *space, uint64_t address);

/* script.c: the output of "perf script". */
struct script {
	struct spaces spaces;
	/* Called for each line that is no record of a mapping or a task. @rest follows the ids. */
	void (*take)(struct script *s, pid_t pid, pid_t tid, char *rest);
	int cpu;		/* of that line, or -1 */
	double time;
	bool has_times;
	bool follows_tasks;	/* the recording has the context switches of single tasks */
	/* The task that is known to be on each CPU, or zeroes. */
	struct task_ids {
		pid_t pid, tid;
	} running[CPU_SETSIZE];
	long lines;
};

/* @fields must begin with pid,tid. Returns 0, or -1 and sets last_error(). */
int script_read(struct script *s, struct process *p, const char *data, const char *fields,
		char *const *options);

/* access.c: what a load or store does, which no SPE record says in full. */
struct access {
	int width;		/* in bytes; 0 if the instruction is not understood */
	bool writes;
};

struct access access_of(uint32_t instruction);

/* contention.c: from samples of loads and stores to the cache lines that threads fight over. */
#define LINE_SIZE	64

/* The samples of one instruction, in one thread, at one place in a line. */
struct touch {
	pid_t tid;
	int offset;
	uint64_t ip;
	struct access access;
	long samples;
	const struct space *space;
	uint64_t address;
	/* These are filled in only for a contended line. A name that is not known is NULL. */
	const char *thread, *function, *variable;
	uint64_t in_variable;	/* the offset from its start */
	char *source;
};

struct cache_line {
	uint64_t owner, number;	/* a space and an address, or a shared file and an offset */
	void *tree;		/* of the touches */
	long samples, loads, peer_loads, slow_loads;
	uint64_t peer_cycles, slow_cycles;
	/* How often it went from one thread to another on another CPU, with a write involved. */
	long handovers;
	pid_t holder;
	int holder_cpu;
	bool holder_wrote;
	double last_time;
	/* The rest is filled in only for a contended line. */
	struct touch **touches;	/* the one with most samples first */
	int nr_touches, nr_threads, nr_writers;
	bool is_true_sharing;
	enum { PAD, SPLIT, SHARD } cure;
	char *mapping;
	uint64_t in_mapping;
};

struct contention {
	struct cache_line **lines;	/* the worst first */
	int n;
	long samples, writes, peer_loads;
	int threads;
	bool may_be_filtered;		/* it has almost no stores, and we did not record it */
	bool ordered;			/* the samples have times */
	long doubtful_lines;		/* shared, but with too few samples to say more */
};

int contention_read(struct contention *c, struct process *p, const char *data, bool just_recorded);
/* Why the samples cannot show that there is no further contended line, or NULL. */
char *contention_doubt(const struct contention *c);

/* sharers.c: fills in the rest of a contended line. Returns false if its kind cannot be told. */
bool describe_line(struct cache_line *line, struct spaces *s);

/* hotspots.c */
struct hot_line {
	char *line;
	double weight;
};

struct hotspot {
	char *command, *function;
	bool in_kernel;
	double weight;
	void *places;			/* a tree */
	struct hot_line *lines, *callers;	/* the heaviest first */
	int nr_lines, nr_callers;
};

struct hotspots {
	struct hotspot **all;		/* the heaviest first */
	int n;
	double weight;
	long samples;
	int busy_threads;		/* those with a notable part of the weight */
};

/*
 * Only the samples of @event count, unless it is NULL. Only the functions with at least @least of
 * the weight get their lines and callers.
 */
int hotspots_read(struct hotspots *h, struct process *p, const char *data, const char *event,
		  bool callers, double least);

#endif /* L2STAT_CODE_H */
