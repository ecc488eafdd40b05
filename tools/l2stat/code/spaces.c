// SPDX-License-Identifier: GPL-2.0-only
/* The address spaces and the names of the tasks in a recording, as they change. */
#include "code/code.h"

struct process_entry {
	uint64_t pid;
	struct space *space;
};

struct thread_entry {
	uint64_t tid;
	bool exited;
	char name[];
};

static struct space *new_space(struct spaces *s, pid_t pid)
{
	struct process_entry *entry = must(malloc(sizeof(*entry)));
	struct space *space = must(calloc(1, sizeof(*space)));

	*space = (struct space){ ++s->nr_spaces, pid };
	*entry = (struct process_entry){ pid, space };
	map_put(&s->processes, entry);
	return space;
}

struct space *space_of(struct spaces *s, pid_t pid)
{
	struct process_entry *entry = map_find(&s->processes, pid);

	return entry ? entry->space : new_space(s, pid);
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct file *)a)->path, ((const struct file *)b)->path);
}

static struct file *file_named(struct spaces *s, const char *path)
{
	struct file *file = tree_find(&s->files, &(struct file){ (char *)path }, by_path);

	if (!file) {
		file = must(calloc(1, sizeof(*file)));
		file->path = must(strdup(path));
		tree_add(&s->files, file, by_path);
	}
	return file;
}

/* The place of the first mapping that ends after @address. */
static int first_after(const struct space *space, uint64_t address)
{
	int low = 0, high = space->n;

	while (low < high) {
		int middle = (low + high) / 2;

		if (space->mappings[middle].end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* The new mapping replaces whatever it covers. */
void spaces_map(struct spaces *s, pid_t pid, struct mapping m, const char *path)
{
	struct space *space = space_of(s, pid);
	int first = first_after(space, m.start), end = first, before = space->n, n = 0;
	struct mapping pieces[3];

	m.file = file_named(s, path);
	while (end < before && space->mappings[end].start < m.end)
		end++;
	if (first < end && space->mappings[first].start < m.start) {
		pieces[n] = space->mappings[first];
		pieces[n++].end = m.start;
	}
	pieces[n++] = m;
	if (first < end && space->mappings[end - 1].end > m.end) {
		pieces[n] = space->mappings[end - 1];
		pieces[n].offset += m.end - pieces[n].start;
		pieces[n++].start = m.end;
	}
	while (space->n < before + n - (end - first))
		(void)APPEND(space->mappings, space->n);
	memmove(space->mappings + first + n, space->mappings + end, (before - end) * sizeof(m));
	memcpy(space->mappings + first, pieces, n * sizeof(m));
	space->n = before + n - (end - first);
}

const struct mapping *space_find(const struct space *space, uint64_t address)
{
	int at = first_after(space, address);

	return at < space->n && space->mappings[at].start <= address ? &space->mappings[at] : NULL;
}

const char *spaces_thread_name(struct spaces *s, pid_t tid)
{
	const struct thread_entry *entry = map_find(&s->threads, tid);

	return entry ? entry->name : "?";
}

void spaces_exit(struct spaces *s, pid_t tid)
{
	struct thread_entry *entry = map_find(&s->threads, tid);

	if (entry)
		entry->exited = true;
}

bool spaces_has_exited(struct spaces *s, pid_t tid)
{
	const struct thread_entry *entry = map_find(&s->threads, tid);

	return entry && entry->exited;
}

void spaces_name(struct spaces *s, pid_t pid, pid_t tid, const char *name, bool exec)
{
	struct thread_entry *entry = must(malloc(sizeof(*entry) + strlen(name) + 1));

	entry->tid = tid;
	entry->exited = false;
	printable(strcpy(entry->name, name));
	map_put(&s->threads, entry);
	if (exec)
		new_space(s, pid);
}

void spaces_fork(struct spaces *s, pid_t pid, pid_t tid, pid_t parent_pid, pid_t parent_tid)
{
	const struct space *parent = space_of(s, parent_pid);
	struct space *child = pid == parent_pid ? NULL : new_space(s, pid);

	spaces_name(s, pid, tid, spaces_thread_name(s, parent_tid), false);
	for (int i = 0; child && i < parent->n; i++)
		*APPEND(child->mappings, child->n) = parent->mappings[i];
}

/* A program in a container has its files elsewhere, and /proc leads there while it runs. */
static struct image *image_of(struct spaces *s, const struct space *space, struct file *file)
{
	char *inside;

	if (file->image)
		return file->image;
	inside = format("/proc/%d/root%s", space->pid, file->path);
	file->image =
		image_open(s->live && !access(inside, R_OK) ? inside : file->path, s->recorded);
	free(inside);
	return file->image;
}

/* A file's variables, .bss included, follow its code, so the nearest code below is that file's. */
struct place spaces_locate(struct spaces *s, const struct space *space, uint64_t address)
{
	for (int at = MIN(first_after(space, address), space->n - 1); at >= 0; at--) {
		const struct mapping *m = &space->mappings[at];
		struct image *image;
		uint64_t bias;

		if (!m->executable || m->start > address || *m->file->path != '/')
			continue;
		image = image_of(s, space, m->file);
		if (image_bias(image, m->start, m->offset, &bias) &&
		    image_has(image, address - bias))
			return (struct place){ image, address - bias };
		break;
	}
	return (struct place){};
}
