// SPDX-License-Identifier: GPL-2.0-only
/* Processors, idle states and caches in the DSDT and PPTT (ACPI 6.3). */
#include "qemu/osdep.h"
#include "qemu/units.h"
#include "model.h"

/* A device with the interrupt of @c, and the faults that the options ask for. */
Aml *acpi_pmu_device_at(const char *name, const char *hid, int uid, struct cluster *c,
			uint64_t address, uint64_t size)
{
	Aml *dev = aml_device("%s", name);
	Aml *crs = aml_resource_template();
	uint32_t irq = GIC_FIRST_SPI + c->spi;

	aml_append(dev, aml_name_decl("_HID", aml_string("%s", hid)));
	aml_append(dev, aml_name_decl("_UID", aml_int(uid)));
	/* Present, but neither enabled nor working. */
	if (c->id == vm->failed)
		aml_append(dev, aml_name_decl("_STA", aml_int(1)));
	if (size)
		aml_append(crs, aml_qword_memory(AML_POS_DECODE, AML_MIN_FIXED, AML_MAX_FIXED,
						 AML_NON_CACHEABLE, AML_READ_WRITE, 0, address,
						 address + size - 1, 0, size));
	if (c->id != vm->no_irq)
		aml_append(crs, aml_interrupt(AML_CONSUMER, vm->edge ? AML_EDGE : AML_LEVEL,
					      AML_ACTIVE_HIGH, AML_EXCLUSIVE, &irq, 1));
	aml_append(dev, aml_name_decl("_CRS", crs));
	return dev;
}

Aml *acpi_pmu_device(const char *name, const char *hid, int uid, struct cluster *c)
{
	return acpi_pmu_device_at(name, hid, uid, c, 0, 0);
}

/* Section 8.4.4.3; the entry method is a PSCI state in a fixed-hardware register. */
static Aml *idle_state(const char *name, int residency_us, bool loses_context, uint32_t psci)
{
	uint8_t reg[17] = { 0x82, 12, 0, 0x7f, 32, 0, 3, [15] = 0x79 };
	Aml *state = aml_package(10);

	stl_le_p(reg + 7, psci);
	aml_append(state, aml_int(residency_us));
	aml_append(state, aml_int(1));			/* wake-up latency */
	aml_append(state, aml_int(1));			/* enabled */
	aml_append(state, aml_int(loses_context));
	aml_append(state, aml_int(0));
	aml_append(state, aml_int(0));
	aml_append(state, aml_buffer(sizeof(reg), reg));
	aml_append(state, aml_int(0));
	aml_append(state, aml_int(0));
	aml_append(state, aml_string("%s", name));
	return state;
}

static Aml *processor(int cpu)
{
	Aml *dev = aml_device("C%03X", cpu);
	Aml *lpi = aml_package(5);

	aml_append(dev, aml_name_decl("_HID", aml_string("ACPI0007")));
	aml_append(dev, aml_name_decl("_UID", aml_int(cpu)));
	if (vm->idle_states) {
		aml_append(lpi, aml_int(0));
		aml_append(lpi, aml_int(0));
		aml_append(lpi, aml_int(2));
		aml_append(lpi, idle_state("wfi", 1, false, UINT32_MAX));
		aml_append(lpi, idle_state("power-down", 100, true, PSCI_POWER_DOWN));
		aml_append(dev, aml_name_decl("_LPI", lpi));
	}
	return dev;
}

static Aml *processor_container(const char *stem, const struct cluster *c, uint32_t uid)
{
	Aml *container = aml_device("%s%02X", stem, c->id);

	aml_append(container, aml_name_decl("_HID", aml_string("ACPI0010")));
	aml_append(container, aml_name_decl("_UID", aml_int(uid)));
	return container;
}

void l2vm_acpi_dsdt(Aml *scope)
{
	if (vm->idle_states) {
		/* Linux uses _LPI only if _OSC grants it; grant all it asks for. */
		Aml *osc = aml_method("_OSC", 4, AML_NOTSERIALIZED);

		aml_append(osc, aml_create_dword_field(aml_arg(3), aml_int(0), "STAT"));
		aml_append(osc, aml_store(aml_int(0), aml_name("STAT")));
		aml_append(osc, aml_return(aml_arg(3)));
		aml_append(scope, osc);
	}

	for_each_cluster(c) {
		Aml *container = processor_container("CL", c, c->id);

		for_each_cpu_of(cpu, c)
			aml_append(container, processor(cpu));
		if (vm->family->acpi_cluster && vm->described)
			vm->family->acpi_cluster(container, c);
		if (vm->family->socket_uid) {
			Aml *socket = processor_container("SK", c, vm->family->socket_uid(c));

			aml_append(socket, container);
			container = socket;
		}
		aml_append(scope, container);
	}
	if (vm->family->acpi && vm->described)
		vm->family->acpi(scope);
	cmn_acpi(scope);
}

/* Section 5.2.29. Each of these returns its offset in the table. */
enum { CACHE_DATA, CACHE_INSTRUCTION, CACHE_UNIFIED };

static uint32_t pptt_cache(GArray *blob, uint32_t table, int type, uint32_t size, uint32_t next)
{
	uint32_t offset = blob->len - table;

	build_append_int_noprefix(blob, 1 | 24 << 8, 4);	/* type, length */
	build_append_int_noprefix(blob, 0x57, 4);		/* valid fields */
	build_append_int_noprefix(blob, next, 4);
	build_append_int_noprefix(blob, size, 4);
	build_append_int_noprefix(blob, size / 8 / 64, 4);	/* sets */
	build_append_int_noprefix(blob, 8, 1);			/* ways */
	build_append_int_noprefix(blob, type << 2, 1);
	build_append_int_noprefix(blob, 64, 2);			/* line size */
	return offset;
}

#define NODE_PACKAGE	BIT(0)
#define NODE_ID_VALID	BIT(1)
#define NODE_LEAF	BIT(3)
#define NODE_IDENTICAL	BIT(4)

static uint32_t pptt_node(GArray *blob, uint32_t table, uint32_t flags, uint32_t parent,
			  uint32_t id, const uint32_t *caches, int nr_caches)
{
	uint32_t offset = blob->len - table;

	build_append_int_noprefix(blob, (20 + 4 * nr_caches) << 8, 4);
	/* Linux looks for SPE only if all CPUs are said to be alike. */
	build_append_int_noprefix(blob, flags | NODE_ID_VALID | (vm->spe ? NODE_IDENTICAL : 0), 4);
	build_append_int_noprefix(blob, parent, 4);
	build_append_int_noprefix(blob, id, 4);
	build_append_int_noprefix(blob, nr_caches, 4);
	for (int i = 0; i < nr_caches; i++)
		build_append_int_noprefix(blob, caches[i], 4);
	return offset;
}

static void add_pptt(GArray *blob, BIOSLinker *linker)
{
	AcpiTable pptt = { .sig = "PPTT", .rev = 2, .oem_id = "L2VM", .oem_table_id = "L2VM" };
	uint32_t table = blob->len, package, node, shared, own[2];

	acpi_table_begin(&pptt, blob);
	package = pptt_node(blob, table, NODE_PACKAGE, 0, 0, NULL, 0);
	for_each_cluster(c) {
		shared = pptt_cache(blob, table, CACHE_UNIFIED,
				    shared_cache_size(c->cache_level), 0);
		node = pptt_node(blob, table, 0, package, c->id, &shared, !!c->cache_level);
		for_each_cpu_of(cpu, c) {
			uint32_t l2 = 0;

			if (c->cache_level != 2)
				l2 = pptt_cache(blob, table, CACHE_UNIFIED, PRIVATE_L2_SIZE, 0);
			own[0] = pptt_cache(blob, table, CACHE_DATA, 32 * KiB, l2);
			own[1] = pptt_cache(blob, table, CACHE_INSTRUCTION, 64 * KiB, l2);
			pptt_node(blob, table, NODE_LEAF, node, cpu, own, 2);
		}
	}
	acpi_table_end(linker, &pptt);
}

/* Each socket is a NUMA node. The first has all memory, and the flash that UEFI lists as such. */
static void add_srat(GArray *blob, BIOSLinker *linker)
{
	AcpiTable srat = { .sig = "SRAT", .rev = 3, .oem_id = "L2VM", .oem_table_id = "L2VM" };

	acpi_table_begin(&srat, blob);
	build_append_int_noprefix(blob, 1, 4);
	build_append_int_noprefix(blob, 0, 8);
	for_each_cluster(c) {
		for_each_cpu_of(cpu, c) {
			/* A GICC entry: type, length, node, UID, enabled, clock domain. */
			build_append_int_noprefix(blob, 3, 1);
			build_append_int_noprefix(blob, 18, 1);
			build_append_int_noprefix(blob, c->rank, 4);
			build_append_int_noprefix(blob, cpu, 4);
			build_append_int_noprefix(blob, 1, 4);
			build_append_int_noprefix(blob, 0, 4);
		}
	}
	build_srat_memory(blob, 0, 1ULL << 40, 0, MEM_AFFINITY_ENABLED);
	acpi_table_end(linker, &srat);
}

/* QEMU has entered the PPTT in @offsets. */
void l2vm_acpi_tables(GArray *offsets, GArray *blob, BIOSLinker *linker)
{
	add_pptt(blob, linker);
	if (vm->family->socket_uid) {
		acpi_add_table(offsets, blob);
		add_srat(blob, linker);
	}
	if (vm->family->acpi_table && vm->described) {
		acpi_add_table(offsets, blob);
		vm->family->acpi_table(blob, linker);
	}
}
