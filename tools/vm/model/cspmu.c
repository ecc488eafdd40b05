// SPDX-License-Identifier: GPL-2.0-only
/* A cache PMU of Arm's CoreSight architecture in each socket, and the APMT that lists them. */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "qapi/error.h"
#include "model.h"

#define EVTYPER		0x400
#define CCFILTR		0x47c
#define EVFILT2R	0x800
#define EVFILTR		0xa00
#define CNTENSET	0xc00
#define CNTEN		0xc10
#define CNTENCLR	0xc20
#define INTENSET	0xc40
#define INTENCLR	0xc60
#define OVSCLR		0xc80
#define CFGR		0xe00
#define CR		0xe04
#define IIDR		0xe08
#define DEVARCH		0xfbc
#define PIDR4		0xfd0
#define PIDR0		0xfe0

#define PAGE		0x1000
#define DECOY		(MODEL_MMIO + 0x800000)
#define SCF		0x2cf0036b
#define UCF		0x2cf2036b
#define MOST		64

/* Of the 64-bit register layout, only the ways in which it shows are modelled. */
enum { EXT64_IN_CNTEN = 1, EXT64_IN_DEVARCH };

/* The counters from 32 on count nothing here, but their flags can hold the interrupt. */
struct regs {
	MemoryRegion pages;
	bool enabled;
	uint64_t present, cnten, inten, high_flags;
	uint32_t type[MOST], filter[MOST], filter2[MOST];
};

static uint32_t identity(void)
{
	return vm->pmu_id ?: vm->family == &ucf_family ? UCF : SCF;
}

/* All memory here is the CPUs' own. Any other unit counts only with its filters clear. */
static uint32_t origins_of(uint32_t filter, uint32_t filter2)
{
	if (identity() != UCF)
		return filter || (filter2 && identity() != SCF) ? 0 : UINT32_MAX;
	if (!(filter & BIT(8)))
		return 0;
	return (filter & BIT(0) ? BIT(NO_CORE) : 0) | (filter & BIT(1) ? BIT(NO_CORE) - 1 : 0);
}

static void decode(struct cluster *c)
{
	struct regs *r = c->regs;
	uint64_t inten = r->enabled || !vm->live.enable_masks_line ? r->inten : 0;

	c->running = r->enabled ? r->cnten : 0;
	c->unmasked = inten;
	c->other_flags = r->high_flags & inten;
	for_each_bit(i, c->running) {
		struct counter *k = &c->counter[i];

		if (i == CYCLE_COUNTER && vm->cycle_counter) {
			k->origins = origins_of(r->type[i], 0);
			k->code = k->origins ? CYCLES_CODE : NO_CODE;
		} else {
			k->origins = origins_of(r->filter[i], r->filter2[i]);
			k->code = r->type[i] <= UINT16_MAX ? r->type[i] : NO_CODE;
		}
	}
}

static uint32_t peripheral_id(hwaddr offset)
{
	uint32_t id = identity();

	switch (offset) {
	case PIDR0:
		return extract32(id, 20, 8);
	case PIDR0 + 4:
		return extract32(id, 0, 4) << 4 | extract32(id, 28, 4);
	case PIDR0 + 8:
		return extract32(id, 16, 4) << 4 | 8 | extract32(id, 4, 3);
	case PIDR0 + 12:
		return extract32(id, 12, 4) << 4;
	default:
		return extract32(id, 8, 4);
	}
}

static bool access_counter(struct cluster *c, hwaddr offset, unsigned int size, bool write,
			   uint64_t *value)
{
	unsigned int stride = vm->width > 32 ? 8 : 4, n = offset / stride;
	int shift = offset % stride * 8;
	struct regs *r = c->regs;

	if (n >= MOST || !(r->present & BIT_ULL(n)) || offset % size ||
	    (size != 4 && !(size == stride && vm->atomic)))
		return false;
	if (n >= MAX_COUNTERS)
		*value = 0;
	else if (write)
		c->counter[n].value = deposit64(c->counter[n].value, shift, size * 8, *value) &
				      c->counter[n].max;
	else
		*value = extract64(c->counter[n].value, shift, size * 8);
	return true;
}

static bool access_mask(struct cluster *c, hwaddr offset, bool write, uint64_t *value)
{
	struct regs *r = c->regs;
	uint64_t flags = r->high_flags | c->overflowed;
	hwaddr reg = offset & ~0x1f, shift = (offset - reg) * 8;
	uint64_t *mask = reg == OVSCLR ? &flags : reg < INTENSET ? &r->cnten : &r->inten;

	if (shift > 32 || !(r->present >> shift))
		return false;
	if (!write)
		*value = (uint32_t)(*mask >> shift);
	else if (reg == CNTENSET || reg == INTENSET)
		*mask |= *value << shift & r->present;
	else
		*mask &= ~(*value << shift);
	c->overflowed = flags;
	r->high_flags = flags >> 32 << 32;
	return true;
}

/* Linux 7 writes this on every unit. Only one of the 64-bit layout has it. */
static bool access_cnten(struct cluster *c, bool write, uint64_t value)
{
	struct regs *r = c->regs;

	if (write && vm->ext64 == EXT64_IN_CNTEN)
		r->cnten = deposit64(r->cnten, 0, 32, value) & r->present;
	return write;
}

static bool access_control(struct cluster *c, hwaddr offset, bool write, uint64_t *value)
{
	struct regs *r = c->regs;

	if (offset < CNTENSET) {
		uint32_t *array = offset < EVFILT2R ? r->type : offset < EVFILTR ? r->filter2 :
				  r->filter;
		unsigned int n = offset % 0x200 / 4;

		if (n >= MOST || !(r->present & BIT_ULL(n)))
			return false;
		if (write)
			array[n] = *value;
		*value = array[n];
	} else if (offset == CR && write) {
		r->enabled = *value & 1;
		for (int i = 0; i < MAX_COUNTERS; i++)
			if (*value & (i == CYCLE_COUNTER && vm->cycle_counter ? 4 : 2))
				c->counter[i].value = 0;
		return *value < 8;
	} else if (write) {
		return false;
	} else if (offset == CR) {
		*value = r->enabled;
	} else if (offset == CFGR) {
		*value = (ctpop64(r->present) - 1) | (vm->width - 1) << 8 | vm->cycle_counter << 14;
	} else if (offset == IIDR) {
		*value = vm->id_in_pidrs || vm->id_in_apmt ? 0 : identity();
	} else if (offset == DEVARCH) {
		*value = vm->ext64 == EXT64_IN_DEVARCH ? BIT(20) | 0xaf5 : 0;
	} else if (offset == PIDR4 || (offset >= PIDR0 && offset < PIDR0 + 16)) {
		*value = vm->id_in_apmt ? 0 : peripheral_id(offset);
	} else {
		return false;
	}
	return true;
}

static uint64_t access_register(struct cluster *c, hwaddr address, unsigned int size, bool write,
				uint64_t value)
{
	hwaddr offset = address % PAGE;
	bool is_flags = (offset & ~0x1f) == OVSCLR, ok;

	access_begin(c, write);
	if (address / PAGE != (vm->two_pages && (offset < EVTYPER || is_flags)))
		ok = false;
	else if (offset < EVTYPER)
		ok = access_counter(c, offset, size, write, &value);
	else if (offset == CNTEN)
		ok = size == 4 && access_cnten(c, write, value);
	else if (offset >= CNTENSET && offset < OVSCLR + 0x20)
		ok = size == 4 && access_mask(c, offset, write, &value);
	else
		ok = size == 4 && access_control(c, offset, write, &value);
	if (!ok)
		violation(c, "%s of %u bytes at offset %#" HWADDR_PRIx, write ? "write" : "read",
			  size, address);
	access_end(c, NO_CORE);
	return value;
}

static uint64_t pages_read(void *cluster, hwaddr address, unsigned int size)
{
	return access_register(cluster, address, size, false, 0);
}

static void pages_write(void *cluster, hwaddr address, uint64_t value, unsigned int size)
{
	access_register(cluster, address, size, true, value);
}

static void fill_with_junk(struct cluster *c)
{
	struct regs *r = c->regs;

	r->enabled = true;
	r->cnten = r->present;
	r->inten = r->present;
	r->high_flags = r->present >> 32 << 32;
	for (int i = 0; i < MOST; i++) {
		r->type[i] = junk();
		r->filter[i] = junk();
		r->filter2[i] = junk();
	}
}

/* A socket's unit has power for as long as Linux runs. */
static void power_up(struct cluster *c)
{
}

static uint64_t address_of(const struct cluster *c)
{
	return MODEL_MMIO + c->rank * 2 * PAGE;
}

static void create(struct cluster *c)
{
	struct regs *r = g_new0(struct regs, 1);
	int n = MIN(list_option(vm->counters, c, 6), MOST - 1);
	static MemoryRegion decoy;

	c->regs = r;
	c->nr_counters = n;
	c->cache_level = 3;
	c->spi = 176 + c->rank;
	r->present = MAKE_64BIT_MASK(0, n + (vm->cycle_counter && n > CYCLE_COUNTER)) |
		     (uint64_t)vm->cycle_counter << CYCLE_COUNTER;
	for_each_bit(i, r->present)
		c->counter[i].max = MAKE_64BIT_MASK(0, vm->width);
	map_registers(&r->pages, address_of(c), 2 * PAGE, pages_read, pages_write, c);
	if (!c->rank) {
		memory_region_init_ram(&decoy, NULL, "pcie-pmu", PAGE, &error_fatal);
		memory_region_add_subregion(get_system_memory(), DECOY, &decoy);
	}
}

static uint32_t socket_uid(const struct cluster *c)
{
	return 0x10000000 + (c->id << 24);
}

enum { NODE_PCIE = 2, NODE_CACHE = 4 };

static void add_node(GArray *blob, int type, const struct cluster *c)
{
	bool cache = type == NODE_CACHE;
	uint64_t address = cache ? address_of(c) : DECOY;
	const struct {
		uint64_t value;
		int size;
	} fields[] = {
		{ 56, 2 },
		{ (cache && vm->two_pages) | BIT(1) | vm->atomic << 2, 1 },
		{ type, 1 },
		{ blob->len, 4 },
		{ 0, 8 }, { c->id, 4 },
		{ address, 8 }, { cache && vm->two_pages ? address + PAGE : 0, 8 },
		{ cache && c->id != vm->no_irq ? GIC_FIRST_SPI + c->spi : 0, 4 },
		{ 0, 4 }, { vm->edge, 4 },
		{ socket_uid(c), 4 },
		{ cache && vm->id_in_apmt ? identity() : 0, 4 },
	};

	for (int i = 0; i < ARRAY_SIZE(fields); i++)
		build_append_int_noprefix(blob, fields[i].value, fields[i].size);
}

static void describe(GArray *blob, BIOSLinker *linker)
{
	AcpiTable apmt = { .sig = "APMT", .oem_id = "L2VM", .oem_table_id = "L2VM" };

	acpi_table_begin(&apmt, blob);
	add_node(blob, NODE_PCIE, vm->cluster);
	for_each_cluster(c)
		add_node(blob, NODE_CACHE, c);
	acpi_table_end(linker, &apmt);
}

static const struct insn_event scf_events[] = {
	{ BIT(INSN_LOAD) | BIT(INSN_STORE),	0xf2 },
	{}
};

static const struct insn_event ucf_events[] = {
	{ BIT(INSN_LOAD),	0x111 },
	{ BIT(INSN_LOAD),	0x119 },
	{ BIT(INSN_STORE),	0x112 },
	{}
};

static bool no_sums(int selected, int code)
{
	return false;
}

#define FAMILY(_name, _events, _accesses) {						\
	.name = _name, .core_shift = 8, .outside_cluster = true, .events = _events,	\
	.create = create, .decode = decode, .junk = fill_with_junk,			\
	.power_up = power_up, .counts = no_sums, .accesses = _accesses,			\
	.socket_uid = socket_uid, .acpi_table = describe,				\
}

const struct family scf_family = FAMILY("scf", scf_events, 0xf2);
const struct family ucf_family = FAMILY("ucf", ucf_events, 0x111);
