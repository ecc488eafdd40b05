// SPDX-License-Identifier: GPL-2.0-only
/*
 * Arm's CMN mesh, as far as the kernel's arm-cmn driver needs it: 3 by 2 crosspoints with their
 * home nodes, and one debug and trace controller (DTC). The cluster's cache is its system cache.
 * That cache has no dirty lines, so memory sees only reads.
 */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "qemu/error-report.h"
#include "qemu/lockable.h"
#include "qemu/units.h"
#include "model.h"

#define WIDTH		3
#define NR_XPS		6
#define MAX_HOMES	3	/* on one crosspoint */
#define MAX_MESHES	2
#define FIRST_SPI	410
#define MESH_SIZE	(4 * MiB)
#define NODE_SIZE	(64 * KiB)

/* The nodes' places in the address range. */
enum { ROOT, DTC, FIRST_XP, FIRST_HOME = FIRST_XP + NR_XPS };

#define NODE_INFO	0x000
#define CHILD_INFO	0x080
#define CHILDREN	0x100
/* These offsets are from the start of a node's PMU registers. */
#define HOME_SELECT	0x000
#define XP_CONFIG	0x210
#define XP_COUNTERS	0x220
#define DTC_CYCLES	0x040
#define DTC_PMCR	0x100

#define CACHE_MISS	0x01
#define CACHE_ACCESS	0x02
#define MC_RETRIES	0x0c
#define MC_REQS		0x0d
#define SNP_FWDED	0x1f

static const struct part {
	const char *name, *hid;
	int number, pmu_offset;
} parts[] = {
	{ "600", "ARMHC600", 0x434, 0x2000 },
	{ "650", "ARMHC650", 0x436, 0x2000 },
	{ "700", "ARMHC700", 0x43c, 0x2000 },
	{ "s3", "ARMHC003", 0x43e, 0xd900 },
}, *part;

/* Most registers only hold what was written, so each mesh is an array of bytes. */
static uint8_t *meshes[MAX_MESHES];
static QemuMutex lock;
static uint64_t misses;
static int64_t cycles_since[MAX_MESHES];
static int retry_debt;

static uint8_t *node(uint8_t *mesh, int place)
{
	return mesh + place * NODE_SIZE;
}

static uint8_t *pmu(uint8_t *mesh, int place)
{
	return node(mesh, place) + part->pmu_offset;
}

static bool is_enabled(uint8_t *mesh)
{
	return *(pmu(mesh, DTC) + DTC_PMCR) & 1;
}

/* A crosspoint has four counters of 16 bits, and each can carry into one of the DTC's. */
static void count(uint8_t *mesh, int home, int code)
{
	const uint8_t *select = pmu(mesh, FIRST_HOME + home) + HOME_SELECT;
	uint8_t *xp = pmu(mesh, FIRST_XP + home / vm->cmn_homes);
	int on_xp = home % vm->cmn_homes, input = 0x10 + 16 * (on_xp % 2) + 4 * (on_xp / 2);
	uint32_t config = ldl_le_p(xp + XP_CONFIG);

	for (int n = 0; n < 4 && config & 1; n++) {
		int chosen = xp[XP_CONFIG + 4 + n], global = extract32(config, 16 + 4 * n, 3);
		uint8_t *low = xp + XP_COUNTERS + 2 * n;
		uint8_t *high = pmu(mesh, DTC) + 16 * (global / 2) + 4 * (global % 2);

		if ((chosen & ~3) != input || select[chosen & 3] != code)
			continue;
		stw_le_p(low, lduw_le_p(low) + 1);
		if (!lduw_le_p(low) && config & BIT(4 + n))
			stl_le_p(high, ldl_le_p(high) + 1);
	}
}

/* The address alone chooses the mesh and the home node, whichever core asks. */
void cmn_request(uintptr_t line, enum answer answer)
{
	uint8_t *mesh = meshes[line / 64 % vm->cmn_meshes];
	int home = line % (NR_XPS * vm->cmn_homes);

	QEMU_LOCK_GUARD(&lock);
	misses += answer != FROM_SHARED;
	if (!is_enabled(mesh))
		return;
	count(mesh, home, CACHE_ACCESS);
	if (answer == FROM_SHARED)
		return;
	count(mesh, home, CACHE_MISS);
	count(mesh, home, answer == FROM_PEER ? SNP_FWDED : MC_REQS);
	/* "cmn-retries" is for each 100 requests. A retried request is counted again. */
	retry_debt += answer == FROM_MEMORY ? vm->live.cmn_retries : 0;
	for (; retry_debt >= 100; retry_debt -= 100) {
		count(mesh, home, MC_RETRIES);
		count(mesh, home, MC_REQS);
	}
}

uint64_t cmn_misses(void)
{
	return qatomic_read(&misses);
}

/* A cycle is one nanosecond of the virtual clock. */
static void add_cycles(int index)
{
	uint8_t *cycles = pmu(meshes[index], DTC) + DTC_CYCLES;
	int64_t now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);

	if (is_enabled(meshes[index]))
		stq_le_p(cycles, extract64(ldq_le_p(cycles) + now - cycles_since[index], 0, 40));
	cycles_since[index] = now;
}

static uint64_t read_mesh(void *index, hwaddr offset, unsigned int size)
{
	QEMU_LOCK_GUARD(&lock);
	add_cycles((uintptr_t)index);
	return ldn_le_p(meshes[(uintptr_t)index] + offset, size);
}

static void write_mesh(void *index, hwaddr offset, uint64_t value, unsigned int size)
{
	bool selected = false;

	WITH_QEMU_LOCK_GUARD(&lock) {
		add_cycles((uintptr_t)index);
		stn_le_p(meshes[(uintptr_t)index] + offset, size, value);
	}
	/* The driver stops the mesh whenever it rotates events, but the caches must go on. */
	for (int i = 0; i < vm->cmn_meshes; i++)
		selected |= is_enabled(meshes[i]) &&
			    ldl_le_p(pmu(meshes[i], FIRST_HOME) + HOME_SELECT);
	if (offset == DTC * NODE_SIZE + part->pmu_offset + DTC_PMCR && value & 1) {
		qatomic_set(&vm->listening, selected ? insn_memory_kinds() : 0);
		insn_trace(vm->listening);
	}
}

static void add_node(uint8_t *mesh, int parent, int place, int type, uint64_t id, uint64_t logical)
{
	uint8_t *above = node(mesh, parent);
	int children = lduw_le_p(above + CHILD_INFO);

	stq_le_p(node(mesh, place) + NODE_INFO, type | id << 16 | logical << 32);
	stl_le_p(above + CHILD_INFO, (children + 1) | CHILDREN << 16);
	stq_le_p(above + CHILDREN + 8 * children, place * NODE_SIZE);
}

/* A node's id is its x, its y, its port and its device, in 2, 2, 1 and 2 bits. */
static void build(uint8_t *mesh)
{
	stq_le_p(mesh + NODE_INFO, 2);
	stq_le_p(mesh + 0x008, (part->number & 0xff) | (uint64_t)(part->number >> 8) << 32);
	for (int xp = 0; xp < NR_XPS; xp++) {
		int id = xp % WIDTH << 5 | xp / WIDTH << 3;

		add_node(mesh, ROOT, FIRST_XP + xp, 6, id, xp);
		for (int i = 0; i < vm->cmn_homes; i++) {
			int home = xp * vm->cmn_homes + i;

			add_node(mesh, FIRST_XP + xp, FIRST_HOME + home, vm->cmn_hns ? 0x200 : 5,
				 id | i % 2 << 2 | i / 2, home);
			node(mesh, FIRST_XP + xp)[0x008 + 8 * (i % 2)] = vm->cmn_hns ? 0x1a : 0x0e;
		}
	}
	add_node(mesh, FIRST_XP, DTC, 3, 7, 0);
}

void cmn_init(void)
{
	static const MemoryRegionOps ops = {
		read_mesh, write_mesh, .endianness = DEVICE_LITTLE_ENDIAN,
		.impl = { 4, 8 }, .valid = { 4, 8 },
	};

	if (!vm->cmn || !strcmp(vm->cmn, "off"))
		return;
	for (int i = 0; i < ARRAY_SIZE(parts); i++)
		if (!strcmp(vm->cmn, parts[i].name))
			part = &parts[i];
	if (!part || vm->cmn_meshes - 1 >= MAX_MESHES || vm->cmn_homes - 1 >= MAX_HOMES) {
		error_report("l2vm: cmn is 600, 650, 700 or s3, cmn-meshes 1 or 2, cmn-homes 1 "
			     "to 3");
		exit(1);
	}
	qemu_mutex_init(&lock);
	for (uintptr_t i = 0; i < vm->cmn_meshes; i++) {
		MemoryRegion *region = g_new0(MemoryRegion, 1);

		meshes[i] = g_malloc0(MESH_SIZE);
		build(meshes[i]);
		memory_region_init_io(region, NULL, &ops, (void *)i, "l2vm-cmn", MESH_SIZE);
		memory_region_add_subregion(get_system_memory(), MODEL_MMIO + i * MESH_SIZE,
					    region);
	}
}

/* As in an Altra's tables, a mesh has no _PXM. The second socket's comes first here. */
void cmn_acpi(Aml *scope)
{
	for (int i = vm->cmn_meshes - 1; part && i >= 0; i--) {
		Aml *dev = aml_device("CMN%d", i), *crs = aml_resource_template();
		uint32_t irq = GIC_FIRST_SPI + FIRST_SPI + i, base = MODEL_MMIO + i * MESH_SIZE;

		aml_append(dev, aml_name_decl("_HID", aml_string("%s", part->hid)));
		aml_append(dev, aml_name_decl("_UID", aml_int(i)));
		aml_append(crs, aml_memory32_fixed(base, MESH_SIZE, AML_READ_WRITE));
		/* A CMN-600 says where its root node is. */
		if (part == parts)
			aml_append(crs, aml_memory32_fixed(base, 16 * KiB, AML_READ_WRITE));
		aml_append(crs, aml_interrupt(AML_CONSUMER, AML_LEVEL, AML_ACTIVE_HIGH,
					      AML_EXCLUSIVE, &irq, 1));
		aml_append(dev, aml_name_decl("_CRS", crs));
		aml_append(scope, dev);
	}
}
