/* SPDX-License-Identifier: GPL-2.0-only */
/* A frame: what the counters gained in one interval, as the kernel reported it. */
#ifndef L2STAT_FRAME_H
#define L2STAT_FRAME_H

#include <time.h>

#include "plan/schema.h"

#define NO_ID	-1

/* The first line of a recording of frames says this. */
#define RECORDING_FORMAT	"l2stat-recording"
#define RECORDING_VERSION	1

/* A recording has only the kinds before ROW_TOTAL. */
enum row_kind {
	ROW_CLUSTER, ROW_CPU, ROW_PID, ROW_TID, ROW_CGROUP, ROW_OTHER, ROW_SYSTEM, ROW_TOTAL,
	ROW_CORE_KIND
};

struct row {
	enum row_kind kind;
	int id;			/* or NO_ID */
	int cluster;		/* or NO_ID, for a row over all clusters */
	char *text;		/* a cluster's CPUs, a command, a cgroup or a kind of core */
	char *command;		/* that caused most of a cgroup's counts, or NULL */
	bool watched;		/* it is the program that "why" is about */
};

/* Why a reading is not the whole truth. */
enum gap {
	NO_GAP,
	GAP_NO_COUNTER,		/* it never had one */
	GAP_LACKING,		/* this cluster or core does not have the event */
	GAP_OFFLINE,		/* the CPU was offline throughout, so nothing happened there */
	GAP_HOTPLUG,		/* the CPU came or went */
	GAP_ISOLATED,		/* the CPU is left in peace */
	GAP_LOST,		/* some of the work was not counted, and a note says why */
	NR_GAPS
};

/* What had become of the user's command at the end of a frame. */
enum ending { NOT_ENDED, EXITED, STOPPED_BY_USER };

struct counts {
	uint64_t count, enabled, running;
};

/* A cell is the sum of its readings. */
struct reading {
	int row, column;
	struct counts gained;
	bool counted;
	enum gap gap;
	bool estimated;		/* a sum of readings, of which some were scaled up */
};

/*
 * With @by_user, each cluster has a run of rows: the cluster's, its users', and
 * "other", whose readings are what the cores counted for no known user. The first
 * and last are there only with a cluster PMU.
 */
struct frame {
	struct timespec time;
	double taken_at, seconds;
	bool by_user;
	enum row_kind users;
	bool user_mode_only;
	bool of_program;	/* its rows have only that program, however they are divided */
	bool partial;		/* the machine has CPUs that no row covers */
	bool aligned;		/* each total covers just the time of its parts */
	enum ending ending;
	int status;		/* as a shell gives it, if the command has ended */
	struct row *rows;
	struct reading *readings;
	char **notes;
	int nr_rows, nr_readings, nr_notes;
	/* The system's rows, which have their own columns and are in no total; or NULL. */
	struct frame *system;
};

/* These rows are told apart by their text, and have no id. */
static inline bool has_name_as_id(enum row_kind kind)
{
	return kind == ROW_CGROUP || kind == ROW_CORE_KIND;
}

const char *scope_name(enum row_kind kind);
const char *gap_name(enum gap gap);
void frame_drop_rows(struct frame *f);
void frame_empty(struct frame *f);
void frame_free(struct frame *f);
void frame_begin(struct frame *f);
/* Returns the frame for the system's rows, empty and with the times of @f. */
struct frame *frame_begin_system(struct frame *f);
int frame_add_row(struct frame *f, enum row_kind kind, int id, int cluster, const char *text);
void frame_set_command(struct frame *f, int row, const char *command);
void frame_add(struct frame *f, int row, int column, struct counts gained, enum gap gap);
void frame_add_gap(struct frame *f, int row, int column, enum gap gap);
/* Marks every event of the row. */
void frame_add_gaps(struct frame *f, int row, const struct schema *s, enum gap gap);
void frame_add_note(struct frame *f, char *allocated);

#endif /* L2STAT_FRAME_H */
