// SPDX-License-Identifier: GPL-2.0-only
/* Clusters, caches and idle states in the device tree. */
#include "qemu/osdep.h"
#include "qemu/units.h"
#include "hw/arm/fdt.h"
#include "system/device_tree.h"
#include "model.h"

uint32_t fdt_cpu_phandle(void *fdt, int cpu)
{
	g_autofree char *path = g_strdup_printf("/cpus/cpu@%d", cpu);

	return qemu_fdt_get_phandle(fdt, path);
}

/* The three cells of a cluster's interrupt. */
void fdt_interrupt(uint32_t *cells, const struct cluster *c)
{
	cells[0] = cpu_to_be32(GIC_FDT_IRQ_TYPE_SPI);
	cells[1] = cpu_to_be32(c->spi);
	cells[2] = cpu_to_be32(vm->edge ? GIC_FDT_IRQ_FLAGS_EDGE_LO_HI :
					  GIC_FDT_IRQ_FLAGS_LEVEL_HI);
}

/* A node with the interrupt of @c, and the faults that the options ask for. */
void fdt_pmu_node(void *fdt, const char *path, const struct cluster *c)
{
	uint32_t cells[3];

	qemu_fdt_add_subnode(fdt, path);
	fdt_interrupt(cells, c);
	if (c->id != vm->no_irq)
		qemu_fdt_setprop(fdt, path, "interrupts", cells, sizeof(cells));
	if (c->id == vm->failed)
		qemu_fdt_setprop_string(fdt, path, "status", "fail");
}

static uint32_t add_node(void *fdt, const char *path, const char *compatible)
{
	uint32_t phandle = qemu_fdt_alloc_phandle(fdt);

	qemu_fdt_add_path(fdt, path);
	qemu_fdt_setprop_string(fdt, path, "compatible", compatible);
	qemu_fdt_setprop_cell(fdt, path, "phandle", phandle);
	return phandle;
}

static uint32_t add_cache(void *fdt, int cpu, int level, uint32_t next)
{
	g_autofree char *path = g_strdup_printf("/cpus/cpu@%d/l%d-cache", cpu, level);
	uint32_t phandle = add_node(fdt, path, "cache");

	qemu_fdt_setprop(fdt, path, "cache-unified", NULL, 0);
	qemu_fdt_setprop_cell(fdt, path, "cache-level", level);
	qemu_fdt_setprop_cell(fdt, path, "cache-size", shared_cache_size(level));
	if (next)
		qemu_fdt_setprop_cell(fdt, path, "next-level-cache", next);
	return phandle;
}

static uint32_t add_idle_state(void *fdt)
{
	const char *path = "/cpus/idle-states/cpu-sleep";
	uint32_t phandle = add_node(fdt, path, "arm,idle-state");

	qemu_fdt_setprop_string(fdt, "/cpus/idle-states", "entry-method", "psci");
	qemu_fdt_setprop_cell(fdt, path, "arm,psci-suspend-param", PSCI_POWER_DOWN);
	qemu_fdt_setprop_cell(fdt, path, "entry-latency-us", 1);
	qemu_fdt_setprop_cell(fdt, path, "exit-latency-us", 1);
	qemu_fdt_setprop_cell(fdt, path, "min-residency-us", 100);
	return phandle;
}

void fdt_describe(void *fdt)
{
	uint32_t idle = vm->idle_states ? add_idle_state(fdt) : 0;

	if (vm->compatible) {
		/* The runner passes each comma of an option as a colon. */
		qemu_fdt_setprop_string(fdt, "/", "compatible",
					g_strdelimit(vm->compatible, ":", ','));
	}
	qemu_fdt_nop_node(fdt, "/cpus/cpu-map");
	for_each_cluster(c) {
		uint32_t shared = 0;
		int cores = 0;

		for_each_cpu_of(cpu, c) {
			g_autofree char *node = g_strdup_printf("/cpus/cpu@%d", cpu);
			g_autofree char *map = g_strdup_printf("/cpus/cpu-map/cluster%d/core%d",
							       c->rank, cores++);

			qemu_fdt_add_path(fdt, map);
			qemu_fdt_setprop_phandle(fdt, map, "cpu", node);
			if (!shared && c->cache_level)
				shared = add_cache(fdt, cpu, c->cache_level, 0);
			qemu_fdt_setprop_cell(fdt, node, "next-level-cache",
					      c->cache_level == 2 ? shared :
					      add_cache(fdt, cpu, 2, shared));
			if (idle)
				qemu_fdt_setprop_cell(fdt, node, "cpu-idle-states", idle);
		}
	}
	core_pmu_fdt(fdt);
	if (vm->family->fdt && vm->described)
		vm->family->fdt(fdt);
}
