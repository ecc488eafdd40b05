/* SPDX-License-Identifier: GPL-2.0-only */
/* Views as text. A sink knows nothing of the machine or of the options. */
#ifndef L2STAT_SINK_H
#define L2STAT_SINK_H

#include "base/process.h"
#include "base/terminal.h"
#include "code/code.h"
#include "derive/comparison.h"
#include "derive/diagnosis.h"
#include "derive/merge.h"

enum style { TABLE, CSV, JSON, PROMETHEUS, RECORDING, HTML, TRACE, MARKDOWN };

struct sink;

/* One style of output. Only @put is required. */
struct format {
	/* @at_start: nothing comes before the view in the file. */
	void (*put)(struct sink *s, FILE *out, const struct view *v, bool at_start);
	/* These three are for reports. A pause comes between two runs of a recording. */
	void (*begin)(struct sink *s, FILE *out);
	void (*pause)(struct sink *s, FILE *out);
	/* @whole is the view of all frames together if the format has a @timeline, or else NULL. */
	void (*end)(struct sink *s, FILE *out, struct view *whole);
	/* Whether a log of this format could begin with @line, even if that is cut short. */
	bool (*begins_log)(const struct sink *s, const char *line);
	bool for_people;	/* it leaves out details, and a report adds up the whole file */
	bool needs_file;	/* it is of no use on a terminal */
	bool rates;		/* its events are always shown per second */
	bool replaces;		/* each view takes the place of the last */
	bool one_writer;	/* its lines depend on the header before them */
	int timeline;		/* it is given at most this many views, for the whole file */
};

extern const struct format table_format, csv_format, json_format, prometheus_format;
extern const struct format recording_format, html_format, trace_format;

struct sink {
	const struct format *format;
	const char *path;	/* NULL for standard output */
	bool may_redraw;	/* nothing else writes to the terminal */
	struct process *process;
	bool append;
	enum row_kind users;	/* of "top", or else 0 */
	json_t *about;		/* the machine and the run, as a recording's first line has them */
	FILE *stream;		/* in place of sink_open(), where no signal is being held off */
	struct ranking ranking;
	const char *origins;	/* to say after the first view, or NULL */

	int fd;			/* -1 if each view replaces the file */
	int held;		/* the file that the last view made, in that case */
	char *backed_up;	/* the file whose earlier contents are being kept, or NULL */
	void *state;		/* the format's own */
	char *full_name;
	bool regular, terminal, redraws;
	uint64_t views, views_of_run;
	int lines;		/* that the last view took on the terminal */
	char **said;		/* notes */
	int nr_said;
};

/* sink.c */
const struct format *format_of(enum style style);
/* If a command @may_fail, the file's earlier contents are kept until sink_close(). */
void sink_open(struct sink *s, bool may_fail);
void sink_start(struct sink *s);
int sink_put(struct sink *s, const struct view *v);
void sink_end_run(struct sink *s);
void sink_close(struct sink *s, bool failed);

/* log.c */
#define LOG_EMPTIED	-1
void log_check(const struct sink *s);
/* Whether @line and @start agree as far as the shorter of them goes. */
bool log_begins_with(const char *line, const char *start);
int log_write(int fd, const char *text, size_t size, bool at_start);

/* export.c */
const char *command_of(const struct row *row);
void put_number(FILE *out, const struct column *c, real_t value);

/* findings.c */
char *judgement_text(const struct comparison *c, const struct judgement *j);
void print_comparison(FILE *out, const struct comparison *c, enum style style);

/* hotlist.c */
const char *why_no_lines(void);
void print_profile(FILE *out, const struct hotspots *h, double least, const char *event,
		   const char *target);

/* contended.c: @most is the number of lines to show, or 0 for all. */
void print_contention(FILE *out, const struct contention *c, const char *target, int most,
		      enum style style);

/* answers.c: what "why" has found. */
struct neighbour {
	struct row row;		/* its cluster is the one in which it caused most */
	double count, share;	/* the share is of all tasks' counts in the program's clusters */
};

struct answers {
	char *target;
	const struct view *view;	/* of the program */
	struct evidence evidence;
	struct diagnosis diagnosis;
	struct neighbour *neighbours;	/* the largest first */
	int nr_neighbours;
	double own_share;		/* NaN if neighbours were not counted */
	const char *event;		/* that the shares and the samples are of */
	const char *why_no_neighbours, *why_no_functions;
	struct hotspots spots;
	bool may_share_data;		/* its threads seem to fight over cache lines */
	char *advice;			/* a sentence about the commands */
	char *commands[3];		/* NULL after the last */
};

bool neighbours_are_to_blame(const struct answers *a);
json_t *encode_functions(const struct hotspots *h);
void print_answers(FILE *out, const struct answers *a, enum style style);

/* html.c */
bool html_is_built_in(void);

/* labels.c */
char *column_title(const struct column *c);
char *row_label(const struct row *row);
/* Shortens the names in place to @width, and keeps them different from each other if it can. */
void shorten_names(char **names, int n, int width);

/* table.c */
struct table_style {
	int width;		/* of the terminal, or 0 for a file */
	int sorted_by;		/* a column that must be shown, or -1 */
	bool star;		/* on that column's title */
	int first_row, max_rows;	/* of those that are shown; a total is always printed */
	bool without_legend;
	bool never_split;	/* columns that do not fit are left out */
};

void print_title(FILE *out, const struct view *v);
/* Returns the names of the columns that did not fit, or NULL. */
char *print_table(FILE *out, const struct view *v, const struct table_style *style);
void print_system(FILE *out, const struct view *v, int width);
char *brief_number(const char *mark, real_t value);

/* screen.c: the live screen of "l2stat top". */
struct screen {
	struct ranking ranking;
	const char *origins;
	char *cgroup;		/* whose processes are shown, or NULL */
	char text[64];		/* of the filter */
	bool typing, helping;
	bool browsing;		/* all rows are listed, and the user scrolls through them */
	int first_row, cursor;
	struct row selected;	/* a copy of the cursor's row, which it follows */
};

enum key_result { KEEP_GOING, QUIT, ROWS_CHANGED };

void screen_open(struct screen *s);
void screen_draw(struct screen *s, struct view *v);
void screen_select(struct screen *s, const struct view *v, int place);
void screen_resize(void);
void screen_close(void);

/* keys.c: @v may be empty. With ROWS_CHANGED, the screen's cgroup has changed. */
enum key_result screen_take_keys(struct screen *s, const struct schema *schema, struct view *v);

/* output.c */
bool output_flush(FILE *out, const char *name);

/* grid.c; a grid starts as all zeroes. */
struct grid {
	int width;		/* of the terminal that it must fit, or 0 */
	int nr_labels;		/* the first columns, which are repeated if it is split */
	struct grid_column {
		int width;
		bool right_aligned;
	} *columns;
	char **cells;
	int nr_columns, nr_cells;
};

void grid_title(struct grid *grid, char *allocated, bool right_aligned);
void grid_cell(struct grid *grid, char *allocated);
/* With one space between columns. */
int grid_least_width(const struct grid *grid);
void grid_free(struct grid *grid);
void grid_print(struct grid *grid, FILE *out);

#endif /* L2STAT_SINK_H */
