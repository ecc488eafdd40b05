// SPDX-License-Identifier: GPL-2.0-only
/*
 * The L3C PMU of HiSilicon's Kunpeng, v1 and v2. An event here is a code, with the
 * type of its request in bits 8 to 10 and the source of its data in bits 11 to 15.
 */
#include "qemu/osdep.h"
#include "model.h"

#define PERF_CTRL	0x0408
#define INT_MASK	0x0800
#define INT_STATUS	0x0808
#define INT_CLEAR	0x080c
#define CORE_CTRL	0x1b04
#define TRACETAG_CTRL	0x1b20
#define DATSRC_TYPE	0x1b48
#define DATSRC_CTRL	0x1bf0
#define EVENT_CTRL	0x1c00
#define VERSION		0x1cf0
#define EVENT_TYPE	0x1d00
#define COUNTERS	0x1e00

#define WINDOW		0x10000
#define NR_COUNTERS	8
#define V2_CYCLES	0x7f
#define READ		(4 << 8)
#define WRITE		(5 << 8)
#define FROM_THIS_DIE	(1 << 11)

enum { NO_THREADS, THREADS_OF_TSV110, THREADS };

/* The registers that hold what is written: the bits that are known in v1, and in v2. */
static const struct {
	hwaddr offset;
	uint32_t known[2];
} plain[] = {
	{ PERF_CTRL, { 0x00010000, 0x80110000 } },
	{ INT_MASK, { 0xff, 0xff } },
	{ EVENT_CTRL, { 0xff, 0xff } },
	{ EVENT_TYPE, { ~0U, ~0U } },
	{ EVENT_TYPE + 4, { ~0U, ~0U } },
	{ CORE_CTRL, { 0, ~0U } },
	{ TRACETAG_CTRL, { 0, 0x38d } },
	{ DATSRC_TYPE, { 0, ~0U } },
	{ DATSRC_TYPE + 4, { 0, ~0U } },
	{ DATSRC_CTRL, { 0, BIT(23) } },
};

struct regs {
	MemoryRegion window;
	uint32_t value[ARRAY_SIZE(plain)];
};

static bool is_v2(void)
{
	return vm->family == &kunpeng_v2_family;
}

/* A v3 has only its name and its version here. */
static int generation(void)
{
	return nth_option(vm->generation, 0, 1 + is_v2());
}

static int index_of(hwaddr offset)
{
	for (int i = 0; i < ARRAY_SIZE(plain); i++)
		if (plain[i].offset == offset && plain[i].known[is_v2()])
			return i;
	return -1;
}

static uint32_t get(const struct cluster *c, hwaddr offset)
{
	int i = index_of(offset);

	return i < 0 ? 0 : ((struct regs *)c->regs)->value[i];
}

static int byte_of(const struct cluster *c, hwaddr offset, int counter)
{
	return extract32(get(c, offset + counter / 4 * 4), counter % 4 * 8, 8);
}

/* Without threads, their places in the bitmap may be left out or left empty. */
static uint32_t filtered_origins(uint32_t bitmap)
{
	uint32_t origins = 0;

	for (int core = 0; core < 8; core++)
		if (bitmap & 0xff & BIT(vm->live.sparse_filter ? 2 * core : core))
			origins |= BIT(core);
	return origins;
}

static void decode(struct cluster *c)
{
	uint32_t control = get(c, PERF_CTRL), tags = get(c, TRACETAG_CTRL), origins = UINT32_MAX;
	int request = 0;

	/* A filter counts marked requests, so with the marks off it counts nothing. */
	if (is_v2() && control & BIT(20))
		origins = (tags & 9) == 9 ? filtered_origins(get(c, CORE_CTRL)) : 0;
	if (is_v2() && control & BIT(31))
		request = (tags & 5) == 5 && extract32(tags, 7, 3) ? extract32(tags, 7, 3) : 1;

	c->running = control & BIT(16) && has_power(c) ? get(c, EVENT_CTRL) & 0xff : 0;
	c->unmasked = ~get(c, INT_MASK) & 0xff;
	for_each_bit(i, c->running) {
		int type = byte_of(c, EVENT_TYPE, i), source = byte_of(c, DATSRC_TYPE, i);
		bool other_socket = source == 0x09 || source == 0x10;

		c->counter[i].origins = origins;
		c->counter[i].code = type | request << 8 | source << 11;
		if (is_v2() && type == V2_CYCLES)
			c->counter[i].code = CYCLES_CODE;
		else if (source > 0x1f || (other_socket && !(get(c, DATSRC_CTRL) & BIT(23))))
			c->counter[i].code = NO_CODE;
	}
}

static bool passes_filters(int selected, int code)
{
	return selected >= 0 && code >= 0 && !((selected ^ code) & 0xff) &&
	       (!(selected & 0x700) || !((selected ^ code) & 0x700)) &&
	       (!(selected & 0xf800) || !((selected ^ code) & 0xf800));
}

static struct counter *counter_at(struct cluster *c, hwaddr offset, unsigned int size)
{
	if (size != 8 || offset % 8 || offset < COUNTERS || offset >= COUNTERS + 8 * NR_COUNTERS)
		return NULL;
	return &c->counter[(offset - COUNTERS) / 8];
}

static uint64_t window_read(void *cluster, hwaddr offset, unsigned int size)
{
	struct cluster *c = cluster;
	struct counter *k = counter_at(c, offset, size);
	uint64_t value = 0;

	access_begin(c, false);
	if (k)
		value = k->value;
	else if (size == 4 && offset == VERSION)
		value = (generation() + 1) << 4;
	else if (size == 4 && offset == INT_STATUS)
		value = c->overflowed & (vm->live.mask_hides_flags ? c->unmasked : 0xff);
	else if (size == 4 && index_of(offset) >= 0)
		value = get(c, offset);
	else
		violation(c, "read of %u bytes at offset %#" HWADDR_PRIx, size, offset);
	access_end(c, NO_CORE);
	return value;
}

static void window_write(void *cluster, hwaddr offset, uint64_t value, unsigned int size)
{
	struct cluster *c = cluster;
	struct counter *k = counter_at(c, offset, size);
	int i = size == 4 ? index_of(offset) : -1;

	access_begin(c, true);
	if (k) {
		if (get(c, PERF_CTRL) & BIT(16) || !vm->live.stopped_drops_writes)
			k->value = value & k->max;
	} else if (size == 4 && offset == INT_CLEAR && value <= 0xff) {
		c->overflowed &= ~value;
	} else if (i >= 0 && !((value ^ get(c, offset)) & ~plain[i].known[is_v2()])) {
		((struct regs *)c->regs)->value[i] = value;
	} else {
		violation(c, "write of %#" PRIx64 " to offset %#" HWADDR_PRIx, value, offset);
	}
	access_end(c, NO_CORE);
}

/* The bits that nobody knows are never zero, so that a driver cannot get by without them. */
static void fill(struct cluster *c, bool known_too)
{
	struct regs *r = c->regs;

	for (int i = 0; i < ARRAY_SIZE(plain); i++) {
		uint32_t known = plain[i].known[is_v2()];

		r->value[i] = ((junk() | 0x4000) & ~known) | (known_too ? junk() & known : 0);
	}
}

static void fill_with_junk(struct cluster *c)
{
	struct regs *r = c->regs;

	fill(c, true);
	r->value[index_of(PERF_CTRL)] |= BIT(16);
	r->value[index_of(EVENT_CTRL)] |= 0xff;
	r->value[index_of(INT_MASK)] &= ~0xff;
}

static uint64_t window_address(const struct cluster *c)
{
	return MODEL_MMIO + c->rank * WINDOW;
}

static void create(struct cluster *c)
{
	struct regs *r = g_new0(struct regs, 1);

	c->regs = r;
	c->nr_counters = NR_COUNTERS;
	c->cache_level = 0;
	c->spi = 176 + c->rank;
	for (int i = 0; i < NR_COUNTERS; i++)
		c->counter[i].max = is_v2() ? UINT64_MAX : MAKE_64BIT_MASK(0, 48);
	fill(c, false);
	map_registers(&r->window, window_address(c), WINDOW, window_read, window_write, c);
}

/* Dies have odd numbers, as on the D06 board. */
static int die_of(const struct cluster *c)
{
	return 2 * (c->id / vm->die_size) + 1;
}

static int place_in_die(const struct cluster *c)
{
	return c->id % vm->die_size;
}

static uint64_t mpidr(const struct core *core)
{
	uint64_t die = die_of(core->cluster), cluster = place_in_die(core->cluster);
	uint64_t low = vm->smt ? core->index / 2 << 8 | core->index % 2 : core->index << 8;

	if (vm->mpidr_layout == NO_THREADS)
		return die << 16 | cluster << 8 | core->index;
	if (vm->mpidr_layout == THREADS_OF_TSV110)
		return (die << 3 | cluster) << 16 | low;
	return die << 32 | cluster << 16 | low;
}

static uint64_t read_threaded_mpidr(CPUARMState *env, const ARMCPRegInfo *ri)
{
	return env_archcpu(env)->mp_affinity | BIT(31) | BIT(24);
}

static void add_cpu(ARMCPU *cpu)
{
	if (vm->mpidr_layout != NO_THREADS)
		system_register(cpu, 0, 0, 0, 5)->readfn = read_threaded_mpidr;
	if (vm->mpidr_layout == THREADS_OF_TSV110) {
		cpu->midr = 0x481fd010;
		system_register(cpu, 0, 0, 0, 0)->resetvalue = cpu->midr;
	}
}

static Aml *property(const char *name, int value)
{
	Aml *pair = aml_package(2);

	aml_append(pair, aml_string("%s", name));
	aml_append(pair, aml_int(value));
	return pair;
}

/* A plain SPI stands in for the MBIGEN. */
static void add_device(Aml *scope, struct cluster *c, int uid)
{
	g_autofree char *hid = g_strdup_printf("HISI021%d", 2 + generation());
	g_autofree char *name = g_strdup_printf("L%03X", uid);
	Aml *dev = acpi_pmu_device_at(name, hid, uid, c, window_address(c), WINDOW);
	Aml *dsd = aml_package(2), *properties = aml_package(2);

	aml_append(properties, property("hisilicon,scl-id", die_of(c)));
	aml_append(properties, property("hisilicon,ccl-id", place_in_die(c)));
	aml_append(dsd, aml_touuid("DAFFD814-6EBA-4D8C-8A91-BC9BBF4AA301"));
	aml_append(dsd, properties);
	aml_append(dev, aml_name_decl("_DSD", dsd));
	aml_append(scope, dev);
}

/* In reverse, so that probe order is not cluster order. */
static void describe_acpi(Aml *scope)
{
	for (int i = vm->nr_clusters - 1; i >= 0; i--)
		add_device(scope, &vm->cluster[i], 300 - i);
}

/* Everything hits. */
static const struct insn_event v1_events[] = {
	{ BIT(INSN_LOAD),	0x20 },
	{ BIT(INSN_LOAD),	0x22 },
	{ BIT(INSN_STORE),	0x21 },
	{ BIT(INSN_STORE),	0x23 },
	{}
};

static const struct insn_event v2_events[] = {
	{ BIT(INSN_LOAD),	0xb8 | READ },
	{ BIT(INSN_LOAD),	0x48 | READ },
	{ BIT(INSN_LOAD),	0xb9 | READ | FROM_THIS_DIE },
	{ BIT(INSN_STORE),	0xb8 | WRITE },
	{ BIT(INSN_STORE),	0x48 | WRITE },
	{}
};

#define FAMILY(_name, _events, _accesses) {						\
	.name = _name, .events = _events, .create = create, .mpidr = mpidr,		\
	.add_cpu = add_cpu, .decode = decode, .junk = fill_with_junk,			\
	.counts = passes_filters, .accesses = _accesses, .acpi = describe_acpi,		\
}

const struct family kunpeng_v1_family = FAMILY("kunpeng-v1", v1_events, 0x20);
const struct family kunpeng_v2_family = FAMILY("kunpeng-v2", v2_events, 0xb8);
