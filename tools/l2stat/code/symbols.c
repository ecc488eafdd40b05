// SPDX-License-Identifier: GPL-2.0-only
/* Symbols and source lines, from libdw. It also finds debug information in separate files. */
#include <sys/stat.h>

#include "code/code.h"

#ifdef HAVE_LIBDW
#include <elfutils/libdwfl.h>

struct image {
	Dwfl_Callbacks callbacks;
	Dwfl_Module *module;	/* NULL if the file could not be read */
	Elf *elf;
	GElf_Phdr *segments;	/* those that are loaded */
	int nr_segments;
	void *symbols;		/* a map, by address */
};

bool symbols_are_built_in(void)
{
	return true;
}

struct image *image_open(const char *path, time_t recorded)
{
	struct image *i = must(calloc(1, sizeof(*i)));
	GElf_Phdr segment;
	Dwarf_Addr bias;
	struct stat st;
	Dwfl *dwfl;

	if (stat(path, &st) || !S_ISREG(st.st_mode))
		return i;
	if (recorded && st.st_mtime > recorded) {
		note("%s has changed since the recording, so its names and lines are not used",
		     path);
		return i;
	}
	i->callbacks.find_debuginfo = dwfl_standard_find_debuginfo;
	dwfl = must(dwfl_begin(&i->callbacks));
	i->module = dwfl_report_elf(dwfl, path, path, -1, 0, true);
	dwfl_report_end(dwfl, NULL, NULL);
	i->elf = i->module ? dwfl_module_getelf(i->module, &bias) : NULL;
	for (int n = 0; i->elf && gelf_getphdr(i->elf, n, &segment); n++)
		if (segment.p_type == PT_LOAD)
			*APPEND(i->segments, i->nr_segments) = segment;
	return i;
}

/* A page of the file can belong to two segments, so only a mapping of code is a safe guide. */
bool image_bias(struct image *i, uint64_t start, uint64_t offset, uint64_t *bias)
{
	const GElf_Phdr *found = NULL;

	for (const GElf_Phdr *s = i->segments; s && s < i->segments + i->nr_segments; s++)
		if (!found && s->p_flags & PF_X && offset < s->p_offset + s->p_filesz)
			found = s;
	if (found)
		*bias = start - offset - (found->p_vaddr - found->p_offset);
	return found;
}

static const GElf_Phdr *segment_of(const struct image *i, uint64_t address)
{
	for (const GElf_Phdr *s = i->segments; s && s < i->segments + i->nr_segments; s++)
		if (address - s->p_vaddr < s->p_memsz)
			return s;
	return NULL;
}

bool image_has(struct image *i, uint64_t address)
{
	return segment_of(i, address);
}

/* libdw's own search needs an index of addresses, which clang does not write. */
static Dwarf_Line *search_units(struct image *i, uint64_t address)
{
	Dwarf_Die *unit = NULL;
	Dwarf_Addr bias;

	while ((unit = dwfl_module_nextcu(i->module, unit, &bias)))
		if (dwarf_haspc(unit, address - bias) > 0)
			return dwarf_getsrc_die(unit, address - bias);
	return NULL;
}

char *image_line(struct image *i, uint64_t address)
{
	Dwfl_Line *found = i->elf ? dwfl_module_getsrc(i->module, address) : NULL;
	Dwarf_Addr bias;
	Dwarf_Line *line = found ? dwfl_dwarf_line(found, &bias) :
			   i->elf ? search_units(i, address) : NULL;
	const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
	int number;

	if (!file || dwarf_lineno(line, &number) || !number)
		return NULL;
	return printable(format("%s:%d", basename(file), number));
}

/* libdw goes through all symbols for each question, so the answers are kept. */
const char *image_symbol(struct image *i, uint64_t address, uint64_t *start)
{
	struct answer {
		uint64_t address;
		GElf_Off offset;
		const char *name;
	} *a = map_find(&i->symbols, address);
	GElf_Sym symbol;

	if (!a) {
		a = must(calloc(1, sizeof(*a)));
		a->address = address;
		if (i->elf)
			a->name = dwfl_module_addrinfo(i->module, address, &a->offset, &symbol,
						       NULL, NULL, NULL);
		/* libdw would also give a label with no size that comes before the address. */
		if (a->name && a->offset >= symbol.st_size)
			a->name = NULL;
		map_put(&i->symbols, a);
	}
	*start = address - a->offset;
	return a->name;
}

bool image_instruction(struct image *i, uint64_t address, uint32_t *instruction)
{
	const GElf_Phdr *s = segment_of(i, address);
	size_t size = 0;
	const char *file = s ? elf_rawfile(i->elf, &size) : NULL;
	uint64_t offset = s ? address - s->p_vaddr + s->p_offset : 0;
	GElf_Ehdr header;

	if (!file || !gelf_getehdr(i->elf, &header) || header.e_machine != EM_AARCH64 ||
	    size < sizeof(*instruction) || offset > size - sizeof(*instruction))
		return false;
	memcpy(instruction, file + offset, sizeof(*instruction));
	return true;
}
#else
bool symbols_are_built_in(void)
{
	return false;
}

struct image *image_open(const char *path, time_t recorded)
{
	return must(malloc(1));
}

bool image_bias(struct image *i, uint64_t start, uint64_t offset, uint64_t *bias)
{
	return false;
}

bool image_has(struct image *i, uint64_t address)
{
	return false;
}

char *image_line(struct image *i, uint64_t address)
{
	return NULL;
}

const char *image_symbol(struct image *i, uint64_t address, uint64_t *start)
{
	return NULL;
}

bool image_instruction(struct image *i, uint64_t address, uint32_t *instruction)
{
	return false;
}
#endif
