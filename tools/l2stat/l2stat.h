/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands share: options, the machine, events and counters. */
#ifndef L2STAT_H
#define L2STAT_H

#include <inttypes.h>
#include <linux/perf_event.h>

#include "catalog.h"

#define PMUS		"/sys/bus/event_source/devices"
#define CPUS		"/sys/devices/system/cpu"
#define MAX_COLUMNS	128

enum style { TABLE, CSV, JSON, PROMETHEUS };

/* main.c */
struct options {
	char **events, **lists;
	int nr_events, nr_lists;
	char **words;		/* arguments before "--" */
	int nr_words;
	char **command;		/* after it, or NULL */
	const char *output, *identifier;
	struct ranges clusters, codes;
	double interval, time;
	uint64_t count, top, pid, bytes_per_beat;
	enum style style;
	bool per_core;
};

extern struct options opt;

int cmd_stat(void);
int cmd_list(void);
int cmd_topology(void);
int cmd_encode(void);
int cmd_doctor(void);
int cmd_scan(void);
int cmd_selftest(void);

/* family.c */
enum layout {
	MATRIX,		/* one code in each column at a time */
	FREE,		/* any code on any counter */
	FIXED,		/* a counter for each code */
};

struct family {
	const char *name;		/* of the driver, and the identifier's stem */
	const char *firmware_ids[3];
	const char *remedy;		/* if the kernel's own driver has the device */
	enum layout layout;
	uint64_t cycles, max_code;
	uint64_t listed_below;		/* the hardware says which of these codes it has */
	uint64_t probes[2];		/* for selftest, the better one first */
	bool probe_is_exact;		/* once for each exclusive load */
	bool probe_is_a_guess;
};

struct event {
	uint64_t config, config2;
};

extern const struct family families[];
const struct family *family_of(const char *identifier);
const char *code_flaw(const struct family *f, uint64_t code);
int column_of(const struct family *f, uint64_t code);
int check_settings(const struct family *f, const struct event *e);
bool events_conflict(const struct family *f, const struct event *a, const struct event *b);

/* pack.c */
int pack(const struct family *f, int counters, bool cycle_counter, const struct event *events,
	 int n, int *group);

/* machine.c */
struct pmu {
	char *name;
	int type;
	cpu_set_t cpus;
	/* The rest is only for a cluster. */
	char *identifier, *cpu_list;
	int id, counters;
	bool cycle_counter;
};

struct machine {
	struct pmu *clusters, *cpu_pmus;
	int nr_clusters, nr_cpu_pmus;
	struct pmu l2core;		/* without a name if there is none */
	const char *identifier;
	const struct family *family;
};

extern struct machine machine;

#define for_each_cluster(c) \
	for (const struct pmu *(c) = machine.clusters; \
	     (c) && (c) < machine.clusters + machine.nr_clusters; (c)++)
#define for_each_cpu(cpu, set) \
	for (int cpu = next_cpu(set, -1); cpu >= 0; cpu = next_cpu(set, cpu))

int next_cpu(const cpu_set_t *set, int cpu);
bool cpu_online(int cpu);
int serving_cpu(const struct pmu *cluster);
int share_of_core(const struct pmu *c);
int smallest_share(void);
bool cluster_has(const struct pmu *cluster, uint64_t code);
bool pmu_has(const struct pmu *pmu, const struct entry *e);
bool machine_has(const struct entry *e);
void machine_discover(void);
void machine_require(void);

/* lists.c */
extern struct catalog catalog;
void lists_load(void);
bool code_is_built_in(uint64_t code);

/* columns.c */
struct column {
	const char *name, *unit;
	const struct entry *entry;	/* NULL for a raw code */
	struct event event;
	const char *expr;		/* of a metric */
	double scale;
	bool of_cpu, shown;
};

extern struct column columns[MAX_COLUMNS];
extern int nr_columns;
const char *entry_obstacle(const struct entry *e);
int column_index(const struct entry *e);
void columns_add(const char *list);
void columns_choose(void);
bool counts_on(const struct column *c, const struct pmu *pmu, bool of_cpu);
int columns_pack(const struct pmu *pmu, int counters, int *group);

/* group.c */
struct group {
	const struct pmu *pmu;
	int cpu;			/* -1: the serving CPU, or wherever the task is */
	pid_t pid;			/* 0: every task */
	uint64_t period;		/* to sample, not just count */
	int n, nr_open;
	struct member {
		struct event event;
		int tag, fd;
		uint64_t last;
		real_t delta;	/* scaled up if estimated; NaN if it never ran */
	} *members;
	uint64_t enabled, running;
	double read_at;
	bool estimated;
};

void group_add(struct group *g, struct event what, int tag);
int group_open(struct group *g);
void group_must_open(struct group *g);
void __noreturn group_die(const struct group *g, int err);
void group_start(struct group *g);
bool group_read(struct group *g);
void group_close(struct group *g);
void group_free(struct group *g);

/* child.c */
enum wakeup { TIME_UP, CHILD_ENDED, INTERRUPTED };
void process_prepare(void);
int child_start(char **argv, bool detached);
enum wakeup wait_until(double deadline);
void child_kill(void);
int child_finish(void);

/* output.c */
struct libscols_table;
struct libscols_line;
FILE *output_open(const char *mode);
bool output_flush(FILE *out);
struct libscols_table *table_new(FILE *out);
void table_column(struct libscols_table *table, const char *title, int flags);
struct libscols_line *table_line(struct libscols_table *table);
void table_cell(struct libscols_line *line, int n, char *allocated);
void table_print(struct libscols_table *table);

#endif /* L2STAT_H */
