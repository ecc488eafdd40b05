// SPDX-License-Identifier: GPL-2.0-only
/* The lines of a recording: which is a header, which a frame, and which a crash cut short. */
#include <sys/stat.h>

#include "source/recording.h"

#define MAX_LINE	(32 << 20)
#define HEADER_START	"{\"format\":\"" RECORDING_FORMAT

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
	/* Opening it will say how to unpack it. */
	if (decompressor_for(start, n))
		return true;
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

static bool same_member(json_t *a, json_t *b, const char *key)
{
	a = json_member(a, key);
	b = json_member(b, key);
	return a == b || json_equal(a, b);
}

static bool same_columns(json_t *a, json_t *b)
{
	return a && same_member(a, b, "columns") && same_member(a, b, "system_columns") &&
	       same_member(a, b, "bytes_per_beat");
}

static void take_header(struct recording *r, json_t *header)
{
	if (!same_columns(r->header, header) && decode_header(r, header))
		refuse(r);
	json_decref(r->header);
	r->header = header;
	r->next_header = NULL;
	r->run_has_frames = false;
	r->runs++;
}

static enum arrival meet_header(struct recording *r, json_t *header)
{
	check_version(r, header);
	if (!same_member(r->header, header, "users")) {
		set_error("this run has other kinds of rows; split the file here");
		refuse(r);
	}
	r->next_header = header;
	return same_columns(r->header, header) ? RUN_ENDS : COLUMNS_END;
}

static bool begins_like_header(const struct lines *l)
{
	return !strncasecmp(l->buffer, HEADER_START, MIN(strlen(l->buffer), strlen(HEADER_START)));
}

static bool is_in_range(struct recording *r, double end, double seconds)
{
	if (!r->choose_range)
		return true;
	if (!r->span.to) {
		r->span.from = end - seconds;
		r->range = r->choose_range(r->context, end - seconds);
	}
	r->span.to = end;
	/* A frame that only touches the range, as far as doubles can tell, is outside. */
	if (end > r->range.from + 0.0001 && end - seconds < r->range.to - 0.0001)
		return true;
	r->run_has_frames = false;
	return false;
}

/* Parsing is most of what a frame costs, so one that begins as we write it is judged by that. */
static bool can_skip(struct recording *r)
{
	static const char start[] = "{\"time_ns\":", key[] = ",\"seconds\":";
	const char *line = r->lines.buffer, *seconds;

	if (!r->choose_range || !r->header || strncmp(line, start, strlen(start)))
		return false;
	seconds = memmem(line, MIN(r->lines.length, 128), key, strlen(key));
	return seconds && line[r->lines.length - 1] == '}' &&
	       !is_in_range(r, atof(line + strlen(start)) / 1e9, atof(seconds + strlen(key)));
}

/*
 * A crash or a full disk breaks only the last line of a run, which may be its header. So the
 * next line is a header, or the start of one. Returns NULL at the end of the file.
 */
static json_t *next_line(struct recording *r)
{
	json_error_t error, last_fault = {};
	json_t *line = NULL;
	long broken = 0;

	while (!line && lines_next(&r->lines)) {
		if (!broken && can_skip(r))
			continue;
		line = parse(&r->lines, &error);
		if (!r->header && !broken && !(line ? is_header(line) :
		    begins_like_header(&r->lines) || strcasestr(r->lines.buffer, RECORDING_FORMAT)))
			die("%s: this is no recording; 'l2stat record' makes them", r->lines.path);
		if (broken && !(line ? is_header(line) : begins_like_header(&r->lines)))
			die("%s:%ld: the %s is damaged (%s); %s", r->lines.path, broken,
			    r->header ? "line" : "header", last_fault.text,
			    r->header ? "delete it to read the others" : "its frames need it");
		if (line)
			break;
		broken = r->lines.number;
		last_fault = error;
	}
	if (broken && !line && !r->header)
		die("%s:%ld: the header is cut short or damaged: %s", r->lines.path, broken,
		    last_fault.text);
	if (broken)
		note("%s:%ld: the line is cut short, as by a crash; the whole frames are used",
		     r->lines.path, broken);
	return line;
}

/* In one run, each frame begins where the last one ended, on both clocks. */
static void check_times(struct recording *r, struct frame *f)
{
	double time = f->time.tv_sec + f->time.tv_nsec / 1e9, step = f->taken_at - r->last_clock;

	if (r->run_has_frames && fabs(time - r->last_time - step) > 1)
		frame_add_note(f, format("the clock was set, or the machine slept, during the "
					 "recording, so its times of day jump"));
	if (r->runs > 1 && r->run_has_frames && step > 0 && step < f->seconds * 0.99)
		frame_add_note(f, format("some frames overlap, so two recorders wrote at once; "
					 "counts may be doubled, or belong to other events"));
	r->last_time = time;
	r->last_clock = f->taken_at;
	r->run_has_frames = true;
}

static char *local_time(time_t time)
{
	char text[64];
	struct tm tm;

	strftime(text, sizeof(text), "%F %T %Z", localtime_r(&time, &tm));
	return format("%s", text);
}

static enum arrival recording_read(struct source *s, struct frame *f)
{
	struct recording *r = container_of(s, struct recording, source);
	json_t *line;

	if (r->next_header)
		take_header(r, r->next_header);
	while ((line = next_line(r))) {
		if (is_header(line))
			return meet_header(r, line);
		if (decode_frame(r, line, f))
			refuse(r);
		json_decref(line);
		if (!is_in_range(r, f->time.tv_sec + f->time.tv_nsec / 1e9, f->seconds))
			continue;
		check_times(r, f);
		/* In "top", an idle interval may have no row. */
		if (f->nr_rows || f->by_user) {
			r->frames++;
			return FRAME;
		}
	}
	if (!r->frames && r->span.to && !r->last_time)
		die("%s has nothing in that range of time; it goes from %s to %s", r->lines.path,
		    local_time(r->span.from), local_time(r->span.to));
	if (!r->frames)
		die("%s: there is no whole frame%s", r->lines.path,
		    r->clusters->n ? " with such a cluster" : "");
	return FILE_ENDS;
}

struct recording *recording_open(const char *path, const struct ranges *clusters)
{
	struct recording *r = must(calloc(1, sizeof(*r)));
	json_t *header;

	r->source = (struct source){ recording_read, .schema = &r->schema };
	r->clusters = clusters;
	if (lines_open(&r->lines, path, MAX_LINE))
		die("%s", last_error());
	header = next_line(r);
	if (!header)
		die("%s: the file is empty", path);
	check_version(r, header);
	take_header(r, header);
	return r;
}
