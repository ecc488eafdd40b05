/* SPDX-License-Identifier: GPL-2.0-only */
/* Frames from a file. Documentation/l2stat-recording.rst describes the format. */
#ifndef L2STAT_RECORDING_H
#define L2STAT_RECORDING_H

#include "base/files.h"
#include "source/source.h"

/* In seconds since 1970. */
struct time_range {
	double from, to;
};

struct recording {
	struct source source;
	struct lines lines;
	const struct ranges *clusters;	/* to keep; all if there are no ranges */
	json_t *header;			/* of the run that the last frame belongs to */
	json_t *next_header;
	struct schema schema, system;
	struct entry entries[MAX_COLUMNS], system_entries[MAX_COLUMNS];
	enum row_kind users;		/* of "top", or else 0 */
	/* Chooses the frames to keep, once the first frame's start is known. NULL keeps all. */
	struct time_range (*choose_range)(const void *context, double start);
	const void *context;
	struct time_range range, span;	/* those frames, and all that were seen */
	long runs, frames;
	bool run_has_frames;
	double last_time, last_clock;	/* of the last frame, in seconds */
};

/* These, and the source's read(), die with the file, the line and the cause. */
bool is_recording(const char *path);
struct recording *recording_open(const char *path, const struct ranges *clusters);

/* decode.c: these return 0, or -1 and set last_error(). */
int decode_header(struct recording *r, json_t *header);
int decode_frame(struct recording *r, json_t *line, struct frame *f);

#endif /* L2STAT_RECORDING_H */
