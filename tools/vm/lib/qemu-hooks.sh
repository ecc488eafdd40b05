#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Make the QEMU tree in the current folder call our models (model/l2vm.h).
set -euo pipefail

# edit FILE SED-SCRIPT: an edit that finds no place is an error.
edit() {
	sed -E "$2" "$1" >"$1.new"
	if cmp -s "$1" "$1.new"; then
		echo "$1 has changed; nothing matches: $2" >&2
		exit 1
	fi
	mv "$1.new" "$1"
}

virt=hw/arm/virt.c
acpi=hw/arm/virt-acpi-build.c
psci=target/arm/tcg/psci.c
a64=target/arm/tcg/translate-a64.c
pmu=target/arm/helper.c

for file in $virt $acpi $psci $a64 $pmu; do
	edit "$file" '/^#include "qemu\/osdep.h"/a #include "hw/arm/l2vm/l2vm.h"'
done
# Debian's source package leaves out what QEMU's own tests and firmware need.
edit pythondeps.toml '/^pycotap/d'
edit meson.build "/^ *subdir\\('(pc-bios|tests)'\\)/d"

# These harden QEMU against hostile guests, at a cost in every helper call.
edit meson.build '/^qemu_common_flags \+= cc.get_supported_arguments\(hardening_flags\)/d'

echo "subdir('l2vm')" >>hw/arm/meson.build
echo 'DEF_HELPER_FLAGS_2(l2vm_insn, TCG_CALL_NO_RWG, void, env, i32)' \
	>>target/arm/tcg/helper-a64.h

edit $virt 's/return arm_build_mp_affinity\(idx, clustersz\)/(void)clustersz; return l2vm_mpidr(idx)/'
edit $virt 's/^#define NUM_IRQS 256/#define NUM_IRQS 608/'
edit $virt '/^    create_rtc\(vms\);/a l2vm_create(vms);'
edit $acpi 's/^    acpi_dsdt_add_cpus\(scope, vms\)/(void)acpi_dsdt_add_cpus; l2vm_acpi_dsdt(scope)/'
edit $acpi '/^ +build_pptt\(/,/;/c l2vm_acpi_tables(table_offsets, tables_blob, tables->linker);'
edit $acpi '/Processor Power Efficiency Class/,+3 s/, 0, 3\)/, l2vm_spe_interrupt() << 8, 3)/'
edit $pmu '/^static uint64_t cycles_get_count\(/,+1 s/^\{/{ if (l2vm_has_cycles()) return l2vm_cycles(env);/'
edit $psci '/^    switch \(param\[0\]\) \{/i if (l2vm_psci_call(cpu)) return;'

# Events are raised after the instruction, so one that faults is not counted.
call='gen_helper_l2vm_insn(tcg_env, tcg_constant_i32(l2vm));'
edit $a64 "/^    s->insn = insn;/a uint32_t l2vm = l2vm_before_insn(pc, insn); if (l2vm) $call"
edit $a64 "/^    if \\(s->btype > 0 && s->base.is_jmp != DISAS_NORETURN\\)/i \
l2vm = l2vm_after_insn(insn, s->current_el); if (l2vm && s->base.is_jmp != DISAS_NORETURN) $call"

# Every load and store cleans its address first; the cache model needs to know it.
# SPE needs the PC too, which is no constant: one translation serves every mapping of a page.
edit target/arm/cpu.h '/^    uint64_t exclusive_addr;/a uint64_t l2vm_address, l2vm_pc;'
edit $a64 '/^TCGv_i64 clean_data_tbi\(/,/^}/ s/^    return clean;/\
if (l2vm_wants_address()) tcg_gen_st_i64(clean, tcg_env, offsetof(CPUARMState, l2vm_address));\
if (l2vm_spe_interrupt()) { TCGv_i64 pc = tcg_temp_new_i64(); gen_pc_plus_diff(s, pc, 0);\
tcg_gen_st_i64(pc, tcg_env, offsetof(CPUARMState, l2vm_pc)); }\
&/'
