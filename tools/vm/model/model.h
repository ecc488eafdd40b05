/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the model share. See Documentation/test-machine.rst. */
#ifndef L2VM_MODEL_H
#define L2VM_MODEL_H

#include "cpu.h"
#include "cpregs.h"
#include "hw/acpi/aml-build.h"
#include "hw/irq.h"
#include "qemu/timer.h"
#include "l2vm.h"
#include "port.h"

#define MAX_CPUS	120
#define MAX_COUNTERS	32
#define CYCLE_COUNTER	31
#define CACHE_LINE	64
#define PRIVATE_L2_SIZE	(512 << 10)
#define GIC_FIRST_SPI	32
/* The board has nothing in the 16 MiB from here. */
#define MODEL_MMIO	0x0e000000

#define NO_CODE		-1
#define CYCLES_CODE	-2
/* Events that only a core's own PMU sees. */
#define PRIVATE_L2_ACCESS	-3
#define PRIVATE_L2_READ		-4
/* With this bit, the rest of a code is the number that the core's own PMU has for the event. */
#define OWN_EVENT	0x10000
#define NO_CORE		31	/* as a bit of counter.origins */

/* The kinds of instruction that cause events. */
enum insn_kind {
	INSN_LOAD,
	INSN_STORE,
	INSN_LDREX,
	INSN_STREX,
	INSN_CLREX,
	INSN_BARRIER,
	INSN_DC,
	INSN_IC,
	INSN_TLBI,
	INSN_ANY,
	INSN_KINDS
};

/* What answered a load or a store. */
enum answer { FROM_L1, FROM_L2, FROM_SHARED, FROM_PEER, FROM_MEMORY };

struct counter {
	uint64_t value;
	uint64_t max;
	bool flag_at_32;	/* as well as at its own wrap */
	/* Decoded from the registers by the family. */
	int code;
	uint32_t origins;
};

struct cluster {
	int id;
	int rank;		/* among the clusters, by id */
	int nr_counters;
	int cache_level;	/* of the cache that its cores share, or 0 */
	int spi;
	qemu_irq irq;
	QEMUTimer *timer;
	void *regs;		/* the family's own */

	/* Inside the big lock, which instruction events do not take. */
	QemuMutex lock;
	struct counter counter[MAX_COUNTERS];
	uint32_t running;
	uint32_t overflowed;
	uint32_t unmasked;
	uint32_t listening;	/* kinds of instruction that some counter wants */
	int64_t clock;
	struct {
		int origin;
		int code;
	} steady[32];		/* see PORT_STEADY */
	int nr_steady;
	bool line;
	bool stuck;
	bool other_flags;	/* of counters beyond these; they hold the line too */
	bool answering;		/* an acknowledgment of several accesses has begun */
	bool junk;		/* and nobody has written a register since */
	int powered_cpus;
	int64_t down_since;
	uintptr_t *lines;	/* of the shared cache: each set's ways, the last used first */

	uint64_t accesses, writes, interrupts, power_losses, wake_ups;
	uint64_t eventful;	/* accesses that caused events; see PORT_ACCESS_EVENT */
};

struct core {
	struct cluster *cluster;
	int index;		/* within the cluster */
	bool powered;
	bool synchronized;	/* an ISB has followed its last select write */
	uint64_t instructions;
	uint64_t events;	/* the common events that its own PMU has, beside QEMU's */
	uint32_t listening;	/* kinds of instruction that its own counters or SPE want */
	uint32_t counting;	/* those that its counters want */
	bool sampling;		/* SPE is on */
	uint64_t cycles;	/* one for each instruction, and its stalls */
	uint32_t lost_lines;	/* to other cores' stores; its own thread has yet to count them */
	int memory_stall;	/* the code of its event for stalls on memory alone, or 0 */
	uint64_t dead_events;	/* those of @events that it lists but never counts */
	uint32_t instruction_counters;	/* its own counters that count INST_RETIRED */
	uintptr_t *lines;	/* of its private L2, if that is modelled; as in a cluster */
	uintptr_t *l1_lines;
};

/* What LL_CACHE_RD and LL_CACHE_MISS_RD count, which depends on CPUECTLR.EXTLLC. */
enum extllc {
	EXTLLC_SET,
	EXTLLC_CLEAR,		/* as in a dump of a Yitian 710: nothing, and the L2's refills */
	EXTLLC_CLEAR_L2,	/* as in Arm's manuals: the L2's reads, and its refills */
};

struct insn_event {
	uint32_t kinds;
	int code;
};

/**
 * struct family - one kind of PMU
 * @name: the value of the "family" option
 * @core_shift: where MPIDR has the core; the cluster is the next byte
 * @outside_cluster: it loses power only in system suspend
 * @cache_on_mesh: the cores reach the shared cache through a mesh, and have no L3 of their own
 * @events: which instructions cause which codes; ends with an empty entry
 * @create: give a cluster its registers, counter widths and interrupt number
 * @mpidr: a core's affinity fields; optional, in place of @core_shift
 * @add_cpu: define the system registers
 * @decode: update the counters' codes and the cluster's masks from the registers
 * @junk: fill the registers with junk
 * @power_up: the cluster's first core is back; optional, the default is junk
 * @counts: does a counter set to @selected count @code? Optional
 * @accesses: of the shared cache; 0 if the cores' PMUs and the cache model see none
 * @refills: of that cache, caused by a load; a store causes the next code
 * @acpi: describe the PMUs under \_SB; optional
 * @acpi_cluster: the same, in a cluster's processor container; optional
 * @acpi_table: the same, in a table of their own; optional
 * @socket_uid: of a further container around a cluster's; optional
 * @fdt: describe the PMUs in the device tree; optional
 */
struct family {
	const char *name;
	int core_shift;
	bool outside_cluster;
	bool cache_on_mesh;
	const struct insn_event *events;
	void (*create)(struct cluster *c);
	uint64_t (*mpidr)(const struct core *core);
	void (*add_cpu)(ARMCPU *cpu);
	void (*decode)(struct cluster *c);
	void (*junk)(struct cluster *c);
	void (*power_up)(struct cluster *c);
	bool (*counts)(int selected, int code);
	int accesses;
	int refills;
	void (*acpi)(Aml *scope);
	void (*acpi_cluster)(Aml *container, struct cluster *c);
	void (*acpi_table)(GArray *blob, BIOSLinker *linker);
	uint32_t (*socket_uid)(const struct cluster *c);
	void (*fdt)(void *fdt);
};

/* The options that no firmware table shows. The test port can change them. */
struct live_options {
	bool gate_shut;
	bool keep_state;
	bool swap_filter;
	bool one_per_group;
	bool early_cycle_flag;
	bool enable_masks_line;
	bool enable_zeroes;
	bool stays_powered;
	bool sparse_filter;
	bool mask_hides_flags;
	bool stopped_drops_writes;
	int32_t dead_irq;
	int32_t hidden_code;
	int32_t cmn_retries;
};

struct machine {
	DeviceState parent;

	/* Options: -global l2vm.NAME=VALUE */
	char *family_name;
	char *cpus;
	char *counters;
	char *generation;
	char *cache_level;
	bool lists_cache_events;
	char *gate;
	char *core_events;
	char *core_kinds;
	char *midr;
	char *dead_events;
	char *extllc_name;
	enum extllc extllc;
	char *compatible;
	uint32_t core_counters;
	bool ll_events, instructions, private_l2, coherent, spe;
	char *cmn;
	bool cmn_hns;
	uint32_t cmn_meshes, cmn_homes;
	bool described;
	uint32_t cache_sets, cache_ways;
	bool junk;
	bool edge;
	bool shared_irq;
	bool idle_states;
	uint32_t seed;
	uint32_t die_size, mpidr_layout;
	bool smt;
	uint32_t pmu_id, width;
	bool cycle_counter, two_pages, atomic, id_in_pidrs, id_in_apmt;
	uint32_t ext64;
	int32_t no_irq, duplicate, ghost, failed, misplaced;
	struct live_options live, at_start;

	const struct family *family;
	struct core core[MAX_CPUS];
	struct cluster cluster[MAX_CPUS];
	int nr_cpus;
	int nr_clusters;
	struct cluster *target;
	int access_event;
	uint64_t access_events;
	bool user_only;
	bool injected_only;
	uint32_t listening;	/* kinds of instruction that the mesh wants of every core */
	GRand *rand;
};

extern struct machine *vm;
extern const struct family dsu_family, falkor_family, kryo_family, none_family, sm6115_family;
extern const struct family kunpeng_v1_family, kunpeng_v2_family, scf_family, ucf_family;
extern const struct family mesh_family;

#define for_each_cluster(c) \
	for (typeof(vm->cluster + 0) c = vm->cluster; (c) < vm->cluster + vm->nr_clusters; (c)++)

#define for_each_cpu_of(cpu, c) \
	for (int cpu = next_cpu_of(c, -1); (cpu) < vm->nr_cpus; (cpu) = next_cpu_of(c, cpu))

#define for_each_bit(i, mask) \
	for (uint32_t _left = (mask), i; i = ctz32(_left), _left; _left &= _left - 1)

static inline int next_cpu_of(const struct cluster *c, int cpu)
{
	while (++cpu < vm->nr_cpus && vm->core[cpu].cluster != c)
		;
	return cpu;
}

static inline uint32_t shared_cache_size(int level)
{
	if (vm->cache_sets)
		return vm->cache_sets * vm->cache_ways * CACHE_LINE;
	return level == 2 ? 512 << 10 : 2 << 20;
}

static inline bool has_power(const struct cluster *c)
{
	return c->powered_cpus || vm->live.stays_powered;
}

static inline struct core *core_of(CPUARMState *env)
{
	return &vm->core[env_cpu(env)->cpu_index];
}

#define SYSREG(_name, _op1, _crm, _op2, _access, _type, _read, _write) {	\
	.name = _name, .state = ARM_CP_STATE_AA64,				\
	.opc0 = 3, .opc1 = _op1, .crn = 15, .crm = _crm, .opc2 = _op2,		\
	.access = _access, .type = ARM_CP_NO_RAW | (_type),			\
	.readfn = _read, .writefn = _write,					\
}

/* machine.c */
int nth_option(const char *list, int n, int fallback);
int list_option(const char *list, const struct cluster *c, int fallback);
bool set_live_option(const char *name, const char *value);
uint64_t junk(void);
ARMCPRegInfo *system_register(ARMCPU *cpu, int op1, int crn, int crm, int op2);
void map_registers(MemoryRegion *region, uint64_t address, uint64_t size,
		   uint64_t (*read)(void *cluster, hwaddr offset, unsigned int size),
		   void (*write)(void *cluster, hwaddr offset, uint64_t value, unsigned int size),
		   struct cluster *c);
struct cluster *ghost_cluster(void);
void G_GNUC_PRINTF(2, 3) violation(const struct cluster *c, const char *fmt, ...);

/* cache.c */
void shared_cache_init(struct cluster *c);
void private_cache_init(struct core *core);
enum answer cache_access(CPUARMState *env, bool store);
void cache_evict(CPUARMState *env, uint64_t address);

/* cmn.c */
void cmn_init(void);
void cmn_acpi(Aml *scope);
void cmn_request(uintptr_t line, enum answer answer);
uint64_t cmn_misses(void);

/* spe.c */
void spe_add_cpu(ARMCPU *cpu, DeviceState *gic);
void spe_access(CPUARMState *env, uint32_t kinds, enum answer answer);

/* core-pmu.c */
void core_pmu_init(ARMCPU *cpu, DeviceState *gic);
void core_pmu_fdt(void *fdt);
void core_pmu_event(CPUARMState *env, int code, uint64_t n);
void core_pmu_instruction(CPUARMState *env, bool divides);
void core_pmu_access(CPUARMState *env, uint32_t kinds, enum answer answer);

/* cluster.c */
void cluster_init(struct cluster *c);
void cluster_lock(struct cluster *c);
void cluster_unlock(struct cluster *c);
void cluster_junk(struct cluster *c);
void cluster_add(struct cluster *c, int counter, uint64_t n);
void cluster_event(struct cluster *c, int origin, int code, uint64_t n);
void check_selected(const struct core *core, const struct core *selected_by);
void access_begin(struct cluster *c, bool write);
void access_end(struct cluster *c, int origin);

/* insn.c */
uint32_t insn_kinds_for(int selected);
uint32_t insn_memory_kinds(void);
void insn_init(void);
void insn_trace(uint32_t kinds);
void insn_trace_core(struct core *core);
void insn_profile(uint64_t start, uint64_t length, bool leaf);

/* port.c */
void port_add_cpu(ARMCPU *cpu);

/* power.c */
#define PSCI_POWER_DOWN	BIT(16)
void power_on(struct core *core);

/* fdt.c */
void fdt_describe(void *fdt);
void fdt_interrupt(uint32_t *cells, const struct cluster *c);
void fdt_pmu_node(void *fdt, const char *path, const struct cluster *c);
uint32_t fdt_cpu_phandle(void *fdt, int cpu);

/* acpi.c */
Aml *acpi_pmu_device(const char *name, const char *hid, int uid, struct cluster *c);
Aml *acpi_pmu_device_at(const char *name, const char *hid, int uid, struct cluster *c,
			uint64_t address, uint64_t size);

#endif
