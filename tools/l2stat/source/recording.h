/* SPDX-License-Identifier: GPL-2.0-only */
/* Frames from a file. Documentation/l2stat-recording.rst describes the format. */
#ifndef L2STAT_RECORDING_H
#define L2STAT_RECORDING_H

#include "base/files.h"
#include "plan/schema.h"
#include "source/frame.h"

#define RECORDING_FORMAT	"l2stat-recording"
#define RECORDING_VERSION	1

/* A run is a header and the frames after it; --append makes files with several. */
enum arrival {
	FILE_ENDS,
	FRAME,
	RUN_ENDS,
	COLUMNS_END,	/* as RUN_ENDS, but the next call changes the schema */
};

struct recording {
	struct lines lines;
	const struct ranges *clusters;	/* to keep; all if there are no ranges */
	json_t *header, *next_header;
	struct schema schema;
	struct entry entries[MAX_COLUMNS];
	struct frame frame;
	long frames;
};

/* These die with the file, the line and the cause. */
bool is_recording(const char *path);
struct recording *recording_open(const char *path, const struct ranges *clusters);
enum arrival recording_next(struct recording *r);

/* decode.c: these return 0, or -1 and set last_error(). */
int decode_header(struct recording *r, json_t *header);
int decode_frame(struct recording *r, json_t *line);

#endif /* L2STAT_RECORDING_H */
