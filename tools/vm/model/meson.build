# SPDX-License-Identifier: GPL-2.0-only
arm_ss.add(files(
  'acpi.c',
  'cache.c',
  'cluster.c',
  'core-pmu.c',
  'cspmu.c',
  'dsu.c',
  'fdt.c',
  'insn.c',
  'kunpeng.c',
  'machine.c',
  'none.c',
  'port.c',
  'power.c',
  'qcom-sysreg.c',
  'sm6115.c',
))
