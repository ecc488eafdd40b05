# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2153 # l2stat.bash sets $CPUS and $PMUS
# The sysfs files of each machine in Documentation/how-to/boards.rst, written from its
# published device tree, firmware tables and event lists. Servers have fewer CPUs here.
#
# The cores' PMUs have type 1, so in the fake kernel a CPU's count is the code that it opened.

BASIC=(inst_retired=0x08 cpu_cycles=0x11 l2d_cache=0x16 l2d_cache_refill=0x17 bus_access=0x19)
L3=(l3d_cache=0x2b l3d_cache_refill=0x2a)
LAST_LEVEL=(ll_cache_rd=0x36 ll_cache_miss_rd=0x37)

# in_each FILE TEXT RANGE: each CPU of the range has TEXT in its FILE. "own" is its number.
in_each() {
	local cpu files=()

	for ((cpu = ${3%-*}; cpu <= ${3#*-}; cpu++)); do
		files[cpu]=$CPUS/cpu$cpu/$1
	done
	mkdir -p "${files[@]%/*}"
	for cpu in "${!files[@]}"; do
		echo "${2/own/$cpu}" >"${files[cpu]}"
	done
}

# cpus RANGE MIDR: the ranges must come in ascending order.
cpus() {
	in_each regs/identification/midr_el1 "$2" "$1"
	echo "0-${1#*-}" | tee "$CPUS/present" >"$CPUS/online"
}

# shared_by FILE RANGE...
shared_by() {
	local range

	for range in "${@:2}"; do
		in_each "$1" "$range" "$range"
	done
}

# cache LEVEL RANGE...: each range shares one cache of that level.
cache() {
	in_each "cache/index$1/level" "$1" "$(<"$CPUS/online")"
	shared_by "cache/index$1/shared_cpu_list" "${@:2}"
}

private_l2() {
	cache 2
	in_each cache/index2/shared_cpu_list own "$(<"$CPUS/online")"
}

# sockets RANGE...
sockets() {
	local range

	for range; do
		in_each topology/physical_package_id "${range%-*}" "$range"
	done
}

# compatible STRING...: the root of the device tree.
compatible() {
	mkdir -p sys/firmware/devicetree/base
	printf '%s\0' "$@" >sys/firmware/devicetree/base/compatible
}

vendor() {
	mkdir -p sys/class/dmi/id
	echo "$1" >sys/class/dmi/id/sys_vendor
}

# unit NAME RANGE [EVENT=CODE]...: a cluster PMU of the kernel's own driver, of type 1000.
unit() {
	cores "$1" 1000 '' "${@:3}"
	echo "$2" >"$PMUS/$1/associated_cpus"
	echo "${2%-*}" >"$PMUS/$1/cpumask"
}

pi5_without_cache_files() {
	cpus 0-3 0x414fd0b1
	compatible raspberrypi,5-model-b brcm,bcm2712
	cores armv8_cortex_a76 1 0-3 "${BASIC[@]}" "${L3[@]}" "${LAST_LEVEL[@]}"
}

pi5() {
	pi5_without_cache_files
	private_l2
	cache 3 0-3
}

pi5_mainline() {
	pi5
	rm -r "${PMUS:?}"/*
}

pi4() {
	cpus 0-3 0x410fd083
	cache 2 0-3
	cores armv8_cortex_a72 1 0-3 "${BASIC[@]}"
}

pi3() {
	cpus 0-3 0x410fd034
	cache 2 0-3
	cores armv8_cortex_a53 1 0-3 "${BASIC[@]}"
}

rk3399() {
	cpus 0-3 0x410fd034
	cpus 4-5 0x410fd082
	cache 2 0-3 4-5
	cores armv8_cortex_a53 1 0-3 "${BASIC[@]}"
	cores armv8_cortex_a72 1 4-5 "${BASIC[@]}"
}

# little_and_big MIDR: four Cortex-A55 and four larger cores in one DSU.
little_and_big() {
	cpus 0-3 0x412fd050
	cpus 4-7 "$1"
	private_l2
	cache 3 0-7
}

rk3588() {
	little_and_big 0x414fd0b0
	cores armv8_cortex_a55 1 0-3 "${BASIC[@]}" "${L3[@]}" "${LAST_LEVEL[@]}"
	cores armv8_cortex_a76 1 4-7 "${BASIC[@]}" "${L3[@]}" "${LAST_LEVEL[@]}"
}

rk3588_vendor() {
	little_and_big 0x414fd0b0
	cores armv8_pmuv3 1 0-7 "${BASIC[@]}" "${L3[@]}" "${LAST_LEVEL[@]}"
}

# Its cores have no private L2, so they call the shared cache their L2.
rk3568_vendor() {
	cpus 0-3 0x412fd050
	cores armv8_cortex_a55 1 0-3 "${BASIC[@]}" "${LAST_LEVEL[@]}"
}

rk3568() {
	rk3568_vendor
	cache 2 0-3
}

mt8195() {
	little_and_big 0x411fd410
	cores armv8_cortex_a55 1 0-3 "${BASIC[@]}" "${L3[@]}" "${LAST_LEVEL[@]}"
	cores armv8_cortex_a78 1 4-7 "${BASIC[@]}" "${L3[@]}" "${LAST_LEVEL[@]}"
}

# The Cortex-A510 has no l3d_cache_refill, only the same event for reads.
phone() {
	cpus 0-2 0x411fd461
	cpus 3-6 0x411fd4d0
	private_l2
	cache 3 0-6
	cores armv9_cortex_a510 1 0-2 "${BASIC[@]}" l3d_cache=0x2b "${LAST_LEVEL[@]}"
	cores armv9_cortex_a715 1 3-6 "${BASIC[@]}" "${L3[@]}" "${LAST_LEVEL[@]}"
}

orin() {
	cpus 0-7 0x410fd421
	compatible nvidia,p3737-0000+p3701-0000 nvidia,tegra234
	private_l2
	cache 3 0-3 4-7
	cores armv8_cortex_a78 1 0-7 "${BASIC[@]}" "${L3[@]}" "${LAST_LEVEL[@]}"
}

orin_with_the_kernels_driver() {
	orin
	unit arm_dsu_0 0-3 "${L3[@]}" bus_access=0x19
	unit arm_dsu_1 4-7 "${L3[@]}" bus_access=0x19
	device dsu-pmu0 of:NdsuTCarm,dsu-pmu arm_dsu_pmu
}

orin_with_our_driver() {
	orin
	machine arm_dsu 6 0 1
	echo "a Tegra234 may trap writes" | tee "$PMUS/l2cache_0/blocked" >"$PMUS/l2cache_1/blocked"
	device dsu-pmu0 of:NdsuTCarm,dsu-pmu arm_dsu
}

# Its device tree describes no cache.
pixel6() {
	cpus 0-3 0x412fd050
	cpus 4-5 0x414fd0b0
	cpus 6-7 0x411fd440
	cores armv8_cortex_a55 1 0-3 "${BASIC[@]}" "${L3[@]}"
	cores armv8_cortex_a76 1 4-5 "${BASIC[@]}" "${L3[@]}"
	cores armv8_cortex_x1 1 6-7 "${BASIC[@]}" "${L3[@]}"
	unit arm_dsu_0 0-7 "${L3[@]}"
}

dgx_spark() {
	cpus 0-1 0x410fd871
	cpus 2-3 0x410fd851
	cpus 4-5 0x410fd871
	cpus 6-7 0x410fd851
	private_l2
	cache 3 0-3 4-7
	cores armv8_pmuv3_0 1 0-1,4-5 "${BASIC[@]}" "${L3[@]}"
	cores armv8_pmuv3_1 1 2-3,6-7 "${BASIC[@]}" "${L3[@]}"
}

# neoverse MIDR: the cores list l3d_cache, which counts nothing.
neoverse() {
	cpus 0-7 "$1"
	private_l2
	cores armv8_pmuv3_0 1 0-7 "${BASIC[@]}" "${L3[@]}" "${LAST_LEVEL[@]}"
	echo 0x2b 0 >steps
}

graviton3() {
	neoverse 0x411fd401
	cache 3 0-7
	vendor "Amazon EC2"
	export FAKE_COUNTERS=2
}

graviton5() {
	neoverse 0x410fd841
	cache 3 0-7
	rm "$PMUS"/armv8_pmuv3_0/events/l3d_*
}

# It has a MIDR of Microsoft's. We do not know whether its hypervisor describes the caches.
cobalt() {
	neoverse 0x6d0fd490
	rm -r "$CPUS"/cpu*/cache
	shared_by topology/cluster_cpus_list 0-1 2-3 4-5 6-7
}

axion_without_pmu() {
	cpus 0-3 0x410fd4f1
	vendor Google
}

# As in a published dump: ll_cache_rd stays at 0, and ll_cache_miss_rd repeats the L2's refills.
yitian() {
	neoverse 0x410fd490
	cache 3 0-7
	printf '%s\n' '0x36 0' '0x37 23' '0x2a 23' >>steps
}

grace() {
	neoverse 0x410fd4f0
	cache 3 0-3 4-7
}

grace_with_the_kernels_driver() {
	grace
	unit nvidia_scf_pmu_0 0-3
	unit nvidia_scf_pmu_1 4-7
}

# Each core has two threads, which share its L2.
vera() {
	cpus 0-7 0x4e0f0100
	cache 2 0-1 2-3 4-5 6-7
	shared_by topology/thread_siblings_list 0-1 2-3 4-5 6-7
	cache 3 0-7
	cores armv8_pmuv3_0 1 0-7 "${BASIC[@]}" "${L3[@]}"
}

altra() {
	neoverse 0x413fd0c1
	sockets 0-3 4-7
	shared_by topology/cluster_cpus_list 0-1 2-3 4-5 6-7
}

altra_with_the_kernels_driver() {
	local id

	altra
	for id in 0 1 2 3; do
		unit "arm_dsu_$id" $((2 * id))-$((2 * id + 1)) "${L3[@]}" bus_access=0x19
	done
	device ARMHD500:00 acpi:ARMHD500: arm_dsu_pmu
}

ampereone() {
	cpus 0-7 0xc00fac30
	private_l2
	sockets 0-7
	shared_by topology/cluster_cpus_list 0-3 4-7
	cores armv8_pmuv3_0 1 0-7 "${BASIC[@]}"
}

kunpeng920() {
	cpus 0-7 0x481fd010
	private_l2
	cache 3 0-3 4-7
	shared_by topology/cluster_cpus_list 0-1 2-3 4-5 6-7
	cores armv8_pmuv3_0 1 0-7 "${BASIC[@]}" ll_cache=0x32 ll_cache_miss=0x33 "${LAST_LEVEL[@]}"
}

kunpeng920_with_the_kernels_driver() {
	local id

	kunpeng920
	for id in 0 1 2 3; do
		unit "hisi_sccl1_l3c$id" $((2 * id))-$((2 * id + 1))
	done
	device HISI0213:00 acpi:HISI0213: hisi_l3c_pmu
}

# The L3 of the third generation has several units for each cluster.
kunpeng_v3() {
	kunpeng920
	unit hisi_sccl1_l3c0_0 0-3
	unit hisi_sccl1_l3c0_1 0-3
	unit hisi_sccl1_l3c1_0 4-7
	unit hisi_sccl1_l3c1_1 4-7
}

centriq() {
	cpus 0-3 0x510fc001
	cache 2 0-1 2-3
	cache 3 0-3
	cores armv8_pmuv3_0 1 0-3 "${BASIC[@]}"
}

# Mainline's device tree does not describe the cores' PMU.
snapdragon820() {
	cpus 0-1 0x511f2112
	cpus 2-3 0x511f2052
	cache 2 0-1 2-3
	compatible arrow,apq8096-db820c qcom,apq8096
}

sm6115() {
	cpus 0-3 0x51af8014
	cpus 4-7 0x51af8002
	cache 2 0-3 4-7
	cores armv8_pmuv3 1 0-7 "${BASIC[@]}"
}

apple_m1() {
	cpus 0-3 0x611f0221
	cpus 4-7 0x611f0231
	cache 2 0-3 4-7
	cores apple_icestorm_pmu 1 0-3 cycles=0x02 instructions=0x8c
	cores apple_firestorm_pmu 1 4-7 cycles=0x02 instructions=0x8c
}
