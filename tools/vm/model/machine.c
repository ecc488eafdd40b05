// SPDX-License-Identifier: GPL-2.0-only
/* The machine's options and topology. */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "hw/arm/virt.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"
#include "qemu/cutils.h"
#include "qemu/error-report.h"
#include "model.h"

struct machine *vm;

static const struct family *const families[] = {
	&dsu_family, &falkor_family, &kryo_family, &none_family, &sm6115_family,
	&kunpeng_v1_family, &kunpeng_v2_family, &scf_family, &ucf_family, &mesh_family,
};

#define fatal(...) do { error_report(__VA_ARGS__); exit(1); } while (0)

static int parse_int(const char *text, unsigned int max)
{
	unsigned int n;

	if (*text == '-' || qemu_strtoui(text, NULL, 0, &n) || n > max)
		fatal("l2vm: '%s' is not a number from 0 to %u", text, max);
	return n;
}

/* In a list such as "8:4", the last value repeats. */
int nth_option(const char *list, int n, int fallback)
{
	g_auto(GStrv) words = g_strsplit(list ?: "", ":", -1);
	int length = g_strv_length(words);

	return length ? parse_int(words[MIN(n, length - 1)], UINT_MAX) : fallback;
}

/* Most lists have a value for each cluster. */
int list_option(const char *list, const struct cluster *c, int fallback)
{
	return nth_option(list, c->rank, fallback);
}

/* tools/testing/runner/cases.py lists these names too. */
bool set_live_option(const char *name, const char *value)
{
	const struct {
		const char *name;
		bool *flag;
	} flags[] = {
		{ "keep-state", &vm->live.keep_state },
		{ "swap-filter", &vm->live.swap_filter },
		{ "one-per-group", &vm->live.one_per_group },
		{ "early-cycle-flag", &vm->live.early_cycle_flag },
		{ "enable-masks-line", &vm->live.enable_masks_line },
		{ "enable-zeroes", &vm->live.enable_zeroes },
		{ "stays-powered", &vm->live.stays_powered },
		{ "sparse-filter", &vm->live.sparse_filter },
		{ "mask-hides-flags", &vm->live.mask_hides_flags },
		{ "stopped-drops-writes", &vm->live.stopped_drops_writes },
	};

	for (int i = 0; i < ARRAY_SIZE(flags); i++)
		if (!strcmp(name, flags[i].name))
			return qapi_bool_parse(name, value, flags[i].flag, NULL);
	if (!strcmp(name, "hidden-code"))
		return !qemu_strtoi(value, NULL, 0, &vm->live.hidden_code);
	if (!strcmp(name, "cmn-retries"))
		return !qemu_strtoi(value, NULL, 0, &vm->live.cmn_retries);
	if (!strcmp(name, "dead-irq"))
		return !qemu_strtoi(value, NULL, 0, &vm->live.dead_irq);
	if (strcmp(name, "gate"))
		return false;
	vm->live.gate_shut = !strcmp(value, "shut");
	return true;
}

uint64_t junk(void)
{
	return (uint64_t)g_rand_int(vm->rand) << 32 | g_rand_int(vm->rand);
}

/* One that is only in the firmware's tables. */
struct cluster *ghost_cluster(void)
{
	static struct cluster ghost = { .rank = MAX_CPUS, .spi = 400 };

	ghost.id = vm->ghost;
	return &ghost;
}

/* The runner fails the run if it sees one of these lines. */
void violation(const struct cluster *c, const char *fmt, ...)
{
	static int reported;
	va_list args;
	char *text;

	if (qatomic_fetch_inc(&reported) >= 20)
		return;
	va_start(args, fmt);
	text = g_strdup_vprintf(fmt, args);
	va_end(args);
	fprintf(stderr, "l2vm: forbidden access: cluster %d, CPU %d: %s\n", c->id,
		current_cpu ? current_cpu->cpu_index : -1, text);
	g_free(text);
}

/* "cpus" lists each CPU's cluster id, with ".core" unless it is the next one. */
static void parse_topology(void)
{
	g_auto(GStrv) words = g_strsplit(vm->cpus ?: "0", ":", -1);
	uint32_t cores[256] = {};
	int id[MAX_CPUS];

	vm->nr_cpus = g_strv_length(words);
	if (vm->nr_cpus > MAX_CPUS)
		fatal("l2vm: more than %d CPUs", MAX_CPUS);

	for (int cpu = 0; cpu < vm->nr_cpus; cpu++) {
		char *dot = strchr(words[cpu], '.');
		int index;

		if (dot)
			*dot++ = '\0';
		id[cpu] = parse_int(words[cpu], 255);
		index = dot ? parse_int(dot, 15) : cto32(cores[id[cpu]]);
		if (index > 15 || cores[id[cpu]] & BIT(index))
			fatal("l2vm: cluster %d cannot have core %d", id[cpu], index);
		cores[id[cpu]] |= BIT(index);
		vm->core[cpu].index = index;
	}

	for (int i = 0; i < ARRAY_SIZE(cores); i++) {
		struct cluster *c = &vm->cluster[vm->nr_clusters];

		if (!cores[i])
			continue;
		c->id = i;
		c->rank = vm->nr_clusters++;
		for (int cpu = 0; cpu < vm->nr_cpus; cpu++)
			if (id[cpu] == i)
				vm->core[cpu].cluster = c;
	}
}

static enum extllc parse_extllc(const char *word)
{
	if (!word || !strcmp(word, "on"))
		return EXTLLC_SET;
	if (!strcmp(word, "off"))
		return EXTLLC_CLEAR;
	if (strcmp(word, "l2"))
		fatal("l2vm: extllc must be on, off or l2, not '%s'", word);
	return EXTLLC_CLEAR_L2;
}

static void configure(void)
{
	vm = (struct machine *)qdev_new("l2vm");
	vm->rand = g_rand_new_with_seed(vm->seed);
	vm->access_event = PORT_OFF;
	vm->live.gate_shut = !g_strcmp0(vm->gate, "shut");
	vm->at_start = vm->live;
	vm->extllc = parse_extllc(vm->extllc_name);
	parse_topology();
	if (vm->coherent && (!vm->private_l2 || vm->nr_cpus > 16))
		fatal("l2vm: coherent=on needs private-l2=on, and at most 16 CPUs");

	for (int i = 0; i < ARRAY_SIZE(families); i++)
		if (!g_strcmp0(vm->family_name, families[i]->name))
			vm->family = families[i];
	if (!vm->family)
		fatal("l2vm: no family '%s'", vm->family_name);
}

/* QEMU asks for this before it creates anything. */
uint64_t l2vm_mpidr(int cpu)
{
	if (!vm)
		configure();
	if (cpu >= vm->nr_cpus)
		fatal("l2vm: CPU %d is in no cluster", cpu);
	if (vm->family->mpidr)
		return vm->family->mpidr(&vm->core[cpu]);
	return (vm->core[cpu].cluster->id << 8 | vm->core[cpu].index) << vm->family->core_shift;
}

/* Each CPU has its own copy of a register's description, so it can be changed. */
ARMCPRegInfo *system_register(ARMCPU *cpu, int op1, int crn, int crm, int op2)
{
	uint32_t key = ENCODE_AA64_CP_REG(CP_REG_ARM64_SYSREG_CP, crn, crm, 3, op1, op2);

	return (ARMCPRegInfo *)get_arm_cp_reginfo(cpu->cp_regs, key);
}

/* Accesses of every size reach the model, so that it can object to them. */
void map_registers(MemoryRegion *region, uint64_t address, uint64_t size,
		   uint64_t (*read)(void *cluster, hwaddr offset, unsigned int size),
		   void (*write)(void *cluster, hwaddr offset, uint64_t value, unsigned int size),
		   struct cluster *c)
{
	static MemoryRegionOps ops = {
		.endianness	= DEVICE_LITTLE_ENDIAN,
		.impl		= { .min_access_size = 1, .max_access_size = 8 },
		.valid		= { .min_access_size = 1, .max_access_size = 8 },
	};

	ops.read = read;
	ops.write = write;
	memory_region_init_io(region, NULL, &ops, c, "l2vm-pmu", size);
	memory_region_add_subregion(get_system_memory(), address, region);
}

/*
 * Linux reads its current task and masks interrupts all the time, and QEMU calls a
 * helper to check each such access. Linux gives those checks nothing to find.
 */
static void skip_checks(ARMCPU *cpu, int op1, int crm, int op2)
{
	ARMCPRegInfo *ri = system_register(cpu, op1, 4, crm, op2);

	ri->access = PL1_RW;
	ri->accessfn = NULL;
	ri->writefn = NULL;
}

void l2vm_create(VirtMachineState *vms)
{
	CPUState *cs;

	object_property_add_child(OBJECT(vms), "l2vm", OBJECT(vm));
	qdev_realize(DEVICE(vm), NULL, &error_fatal);
	insn_init();

	for_each_cluster(c) {
		c->cache_level = 2;
		vm->family->create(c);
		if (vm->shared_irq)
			c->spi = vm->cluster[0].spi;
		c->irq = qdev_get_gpio_in(vms->gic, c->spi);
		cluster_init(c);
		shared_cache_init(c);
	}
	CPU_FOREACH(cs) {
		if (vm->family->add_cpu)
			vm->family->add_cpu(ARM_CPU(cs));
		port_add_cpu(ARM_CPU(cs));
		skip_checks(ARM_CPU(cs), 0, 1, 0);	/* SP_EL0 */
		skip_checks(ARM_CPU(cs), 3, 2, 1);	/* DAIF */
		core_pmu_init(ARM_CPU(cs), vms->gic);
		if (vm->spe)
			spe_add_cpu(ARM_CPU(cs), vms->gic);
	}
	cmn_init();
	fdt_describe(MACHINE(vms)->fdt);
}

static const Property properties[] = {
	DEFINE_PROP_STRING("family", struct machine, family_name),
	DEFINE_PROP_STRING("cpus", struct machine, cpus),
	DEFINE_PROP_STRING("counters", struct machine, counters),
	DEFINE_PROP_STRING("generation", struct machine, generation),
	DEFINE_PROP_STRING("cache-level", struct machine, cache_level),
	DEFINE_PROP_STRING("gate", struct machine, gate),
	DEFINE_PROP_STRING("core-events", struct machine, core_events),
	DEFINE_PROP_STRING("core-kinds", struct machine, core_kinds),
	DEFINE_PROP_STRING("midr", struct machine, midr),
	DEFINE_PROP_STRING("dead-events", struct machine, dead_events),
	DEFINE_PROP_STRING("extllc", struct machine, extllc_name),
	DEFINE_PROP_STRING("compatible", struct machine, compatible),
	DEFINE_PROP_UINT32("core-counters", struct machine, core_counters, 6),
	DEFINE_PROP_BOOL("ll-events", struct machine, ll_events, false),
	DEFINE_PROP_BOOL("instructions", struct machine, instructions, false),
	DEFINE_PROP_BOOL("private-l2", struct machine, private_l2, false),
	DEFINE_PROP_BOOL("coherent", struct machine, coherent, false),
	DEFINE_PROP_BOOL("spe", struct machine, spe, false),
	DEFINE_PROP_STRING("cmn", struct machine, cmn),
	DEFINE_PROP_BOOL("cmn-hns", struct machine, cmn_hns, false),
	DEFINE_PROP_UINT32("cmn-meshes", struct machine, cmn_meshes, 1),
	DEFINE_PROP_UINT32("cmn-homes", struct machine, cmn_homes, 2),
	DEFINE_PROP_INT32("cmn-retries", struct machine, live.cmn_retries, 0),
	DEFINE_PROP_BOOL("described", struct machine, described, true),
	DEFINE_PROP_UINT32("cache-sets", struct machine, cache_sets, 0),
	DEFINE_PROP_UINT32("cache-ways", struct machine, cache_ways, 16),
	DEFINE_PROP_BOOL("early-cycle-flag", struct machine, live.early_cycle_flag, false),
	DEFINE_PROP_BOOL("enable-masks-line", struct machine, live.enable_masks_line, false),
	DEFINE_PROP_BOOL("enable-zeroes", struct machine, live.enable_zeroes, false),
	DEFINE_PROP_BOOL("stays-powered", struct machine, live.stays_powered, false),
	DEFINE_PROP_BOOL("shared-irq", struct machine, shared_irq, false),
	DEFINE_PROP_BOOL("lists-cache-events", struct machine, lists_cache_events, false),
	DEFINE_PROP_BOOL("junk", struct machine, junk, true),
	DEFINE_PROP_BOOL("edge", struct machine, edge, false),
	DEFINE_PROP_BOOL("idle-states", struct machine, idle_states, false),
	DEFINE_PROP_BOOL("keep-state", struct machine, live.keep_state, false),
	DEFINE_PROP_BOOL("swap-filter", struct machine, live.swap_filter, false),
	DEFINE_PROP_BOOL("one-per-group", struct machine, live.one_per_group, false),
	DEFINE_PROP_BOOL("sparse-filter", struct machine, live.sparse_filter, false),
	DEFINE_PROP_BOOL("mask-hides-flags", struct machine, live.mask_hides_flags, false),
	DEFINE_PROP_BOOL("stopped-drops-writes", struct machine, live.stopped_drops_writes, false),
	DEFINE_PROP_UINT32("die-size", struct machine, die_size, 6),
	DEFINE_PROP_UINT32("mpidr-layout", struct machine, mpidr_layout, 0),
	DEFINE_PROP_BOOL("smt", struct machine, smt, false),
	DEFINE_PROP_UINT32("pmu-id", struct machine, pmu_id, 0),
	DEFINE_PROP_UINT32("width", struct machine, width, 32),
	DEFINE_PROP_BOOL("cycle-counter", struct machine, cycle_counter, true),
	DEFINE_PROP_BOOL("two-pages", struct machine, two_pages, false),
	DEFINE_PROP_BOOL("atomic", struct machine, atomic, false),
	DEFINE_PROP_BOOL("id-in-pidrs", struct machine, id_in_pidrs, false),
	DEFINE_PROP_BOOL("id-in-apmt", struct machine, id_in_apmt, false),
	DEFINE_PROP_UINT32("ext64", struct machine, ext64, 0),
	DEFINE_PROP_UINT32("seed", struct machine, seed, 1),
	DEFINE_PROP_INT32("hidden-code", struct machine, live.hidden_code, NO_CODE),
	DEFINE_PROP_INT32("no-irq", struct machine, no_irq, -1),
	DEFINE_PROP_INT32("duplicate", struct machine, duplicate, -1),
	DEFINE_PROP_INT32("ghost", struct machine, ghost, -1),
	DEFINE_PROP_INT32("dead-irq", struct machine, live.dead_irq, -1),
	DEFINE_PROP_INT32("misplaced", struct machine, misplaced, -1),
	DEFINE_PROP_INT32("failed", struct machine, failed, -1),
};

static void class_init(ObjectClass *class, void *data)
{
	device_class_set_props(DEVICE_CLASS(class), properties);
}

static const TypeInfo types[] = {
	{
		.name		= "l2vm",
		.parent		= TYPE_DEVICE,
		.instance_size	= sizeof(struct machine),
		.class_init	= class_init,
	},
};

DEFINE_TYPES(types)
