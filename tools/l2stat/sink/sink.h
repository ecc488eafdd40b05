/* SPDX-License-Identifier: GPL-2.0-only */
/* Views as text. A sink knows nothing of the machine or of the options. */
#ifndef L2STAT_SINK_H
#define L2STAT_SINK_H

#include "base/process.h"
#include "derive/comparison.h"
#include "derive/merge.h"

enum style { TABLE, CSV, JSON, PROMETHEUS, RECORDING, HTML, TRACE, MARKDOWN };

struct sink {
	enum style style;
	const char *path;	/* NULL for standard output */
	bool may_redraw;	/* nothing else writes to the terminal */
	struct process *process;
	bool append;
	enum row_kind users;	/* of "top", or else 0 */
	json_t *about;		/* the machine and the run, as a recording's first line has them */
	FILE *stream;		/* in place of sink_open(), where no signal is being held off */

	int fd;			/* -1 if each view replaces the file */
	char *full_name;
	bool regular, terminal, redraws;
	uint64_t views;
	int lines;		/* that the last view took on the terminal */
	char **said;		/* notes */
	int nr_said;
};

/* sink.c */
void sink_open(struct sink *s);
void sink_start(struct sink *s);
int sink_put(struct sink *s, const struct view *v);

/* log.c */
#define LOG_EMPTIED	-1
void log_check(const struct sink *s);
int log_write(int fd, const char *text, size_t size, bool at_start);

/* export.c */
const char *command_of(const struct row *row);
void put_number(FILE *out, const struct column *c, real_t value);
const char *csv_header(bool by_user);
void print_csv(FILE *out, const struct view *v);
void print_json(FILE *out, const struct view *v);

/* prometheus.c: @file may be NULL. */
void print_prometheus(FILE *out, const struct view *v, json_t *machine, const char *file);

/* recorder.c */
void print_recording_header(FILE *out, const struct view *v, json_t *about);
void print_recording_frame(FILE *out, const struct frame *f);

/* findings.c */
void print_comparison(FILE *out, const struct comparison *c, enum style style);

/* html.c */
bool html_is_built_in(void);
void print_html(FILE *out, json_t *header, struct view *whole, const struct ranking *ranking,
		struct timeline *t);

/* trace.c */
struct trace {
	FILE *out;
	json_t *processes;	/* those that have been named */
	json_t *tracks;		/* the last event of each that is still open */
	double end;		/* of the last view */
	long events;
};

void trace_begin(struct trace *t, FILE *out);
void trace_put(struct trace *t, const struct view *v);
void trace_pause(struct trace *t);
void trace_end(struct trace *t);

/* table.c */
char *column_title(const struct column *c);
char *row_label(const struct row *row);
void print_title(FILE *out, const struct view *v);
void print_table(FILE *out, const struct view *v, bool terminal, int max_rows, int sorted_by,
		 int width);
int print_in_place(FILE *out, const struct view *v, int width, int height, int lines_before);

/* screen.c: the live screen of "l2stat top". */
struct screen {
	struct ranking ranking;
	const char *origins;
};

void screen_open(struct screen *s);
void screen_draw(struct screen *s, struct view *v);
void screen_resize(void);
bool screen_take_keys(struct screen *s, const struct schema *schema);
void screen_close(void);

/* output.c */
bool output_flush(FILE *out, const char *name);

/* grid.c; a grid starts as all zeroes. */
struct grid {
	struct grid_column {
		int width;
		bool right_aligned;
	} *columns;
	char **cells;
	int nr_columns, nr_cells;
};

void grid_title(struct grid *grid, char *allocated, bool right_aligned);
void grid_cell(struct grid *grid, char *allocated);
void grid_print(struct grid *grid, FILE *out);

#endif /* L2STAT_SINK_H */
