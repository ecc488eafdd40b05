/* SPDX-License-Identifier: GPL-2.0-only */
/* The calls that tools/vm/lib/qemu-hooks.sh adds to QEMU's own files. */
#ifndef L2VM_H
#define L2VM_H

struct Aml;
struct ArchCPU;
struct BIOSLinker;
struct CPUArchState;
struct VirtMachineState;

uint64_t l2vm_mpidr(int cpu);
void l2vm_create(struct VirtMachineState *vms);
void l2vm_acpi_dsdt(struct Aml *scope);
void l2vm_acpi_tables(GArray *offsets, GArray *blob, struct BIOSLinker *linker);
bool l2vm_psci_call(struct ArchCPU *cpu);
/* This is 0 on a machine without SPE. */
int l2vm_spe_interrupt(void);
/* Whether a core's cycles follow from its work, and not from the host's clock. */
bool l2vm_has_cycles(void);
uint64_t l2vm_cycles(struct CPUArchState *env);

/* Translation: what to pass to l2vm_insn() before and after an instruction. */
uint32_t l2vm_before_insn(uint64_t pc, uint32_t insn);
uint32_t l2vm_after_insn(uint32_t insn, int el);
bool l2vm_wants_address(void);

#endif
