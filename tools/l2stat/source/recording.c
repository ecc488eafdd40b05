// SPDX-License-Identifier: GPL-2.0-only
/* The lines of a recording: which is a header, which a frame, and which a crash cut short. */
#include <sys/stat.h>

#include "source/recording.h"

#define MAX_LINE	(32 << 20)

static bool is_header(json_t *line)
{
	return same_name(json_string_value(json_member(line, "format")) ?: "", RECORDING_FORMAT);
}

static json_t *parse(const struct lines *l, json_error_t *error)
{
	return json_loadb(l->buffer, l->length, 0, error);
}

/* Only a look at its start, for @path may be a large program. A pipe must not be read twice. */
bool is_recording(const char *path)
{
	char start[256], *to = start;
	struct stat st;
	FILE *file;
	size_t n;

	if (stat(path, &st))
		return !strchr(path, ' ') && !strcasecmp(strrchr(path, '.') ?: "", ".l2s");
	if (S_ISFIFO(st.st_mode) || !strcasecmp(strrchr(path, '.') ?: "", ".l2s"))
		return true;
	file = S_ISREG(st.st_mode) ? fopen(path, "re") : NULL;
	if (!file)
		return false;
	n = fread(start, 1, sizeof(start) - 1, file);
	fclose(file);
	/* UTF-16 has a zero in every other byte. */
	for (size_t i = 0; i < n; i++)
		if (start[i])
			*to++ = start[i];
	*to = '\0';
	return *start != '#' && strcasestr(start, "\"" RECORDING_FORMAT "\"");
}

static void __noreturn refuse(const struct recording *r)
{
	die("%s:%ld: %s", r->lines.path, r->lines.number, last_error());
}

/* Before anything else is judged, since a later version may differ in all of it. */
static void check_version(const struct recording *r, json_t *header)
{
	json_int_t version = json_integer_value(json_member(header, "version"));

	if (version == RECORDING_VERSION)
		return;
	if (version > RECORDING_VERSION)
		set_error("the recording has format version %lld, and this l2stat reads up to %d; "
			  "use a newer l2stat", version, RECORDING_VERSION);
	else
		set_error("the header has no valid version");
	refuse(r);
}

static void take_header(struct recording *r, json_t *header)
{
	if (decode_header(r, header))
		refuse(r);
	json_decref(r->header);
	r->header = header;
	r->next_header = NULL;
}

struct recording *recording_open(const char *path, const struct ranges *clusters)
{
	struct recording *r = must(calloc(1, sizeof(*r)));
	json_error_t error;
	json_t *header;

	r->clusters = clusters;
	if (lines_open(&r->lines, path, MAX_LINE))
		die("%s", last_error());
	if (!lines_next(&r->lines))
		die("%s: the file is empty", path);
	header = parse(&r->lines, &error);
	if (!header && strcasestr(r->lines.buffer, RECORDING_FORMAT))
		die("%s:%ld: the header is cut short or damaged: %s", path, r->lines.number,
		    error.text);
	if (!is_header(header))
		die("%s: this is no recording; 'l2stat record' makes them", path);
	check_version(r, header);
	take_header(r, header);
	return r;
}

static bool same_member(json_t *a, json_t *b, const char *key)
{
	a = json_member(a, key);
	b = json_member(b, key);
	return a == b || json_equal(a, b);
}

static enum arrival meet_header(struct recording *r, json_t *header)
{
	check_version(r, header);
	if (!same_member(r->header, header, "users")) {
		set_error("this run has other kinds of rows; split the file here");
		refuse(r);
	}
	if (same_member(r->header, header, "columns") &&
	    same_member(r->header, header, "bytes_per_beat")) {
		json_decref(header);
		return RUN_ENDS;
	}
	r->next_header = header;
	return COLUMNS_END;
}

/* A crash breaks only the last line of a run. Returns NULL at the end of the file. */
static json_t *next_line(struct recording *r)
{
	json_error_t first_error, error;
	json_t *line = NULL;
	long broken = 0;

	while (!line && lines_next(&r->lines)) {
		line = parse(&r->lines, broken ? &error : &first_error);
		if (broken && !is_header(line))
			die("%s:%ld: the line is damaged (%s); delete it to read the others",
			    r->lines.path, broken, first_error.text);
		if (!line)
			broken = r->lines.number;
	}
	if (broken)
		note("%s:%ld: the line is cut short, as by a crash; the whole frames are used",
		     r->lines.path, broken);
	return line;
}

enum arrival recording_next(struct recording *r)
{
	json_t *line;

	if (r->next_header)
		take_header(r, r->next_header);
	while ((line = next_line(r))) {
		if (is_header(line))
			return meet_header(r, line);
		if (decode_frame(r, line))
			refuse(r);
		json_decref(line);
		/* In "top", an idle interval may have no row. */
		if (r->frame.nr_rows || r->frame.by_user) {
			r->frames++;
			return FRAME;
		}
	}
	if (!r->frames)
		die("%s: there is no whole frame%s", r->lines.path,
		    r->clusters->n ? " with such a cluster" : "");
	return FILE_ENDS;
}
