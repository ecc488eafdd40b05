# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # the caller sets $kernel, and $figures to a folder
# The benchmark's guests. Their figures go into two arrays, under keys such as "dsu.rotation".

declare -gA accesses instructions

boot() {
	# A module that lands far from the kernel calls it through veneers, which would count.
	"$TOP/tools/vm/run" --kernel "$kernel" --append nokaslr "$@"
}

run_guest() {
	local ours='[l2cache_pmu]' theirs=(--in-tree --no-load)
	# shellcheck disable=SC2016 # for the guest's shell
	local falkor=(--put "$TOP/tools/testing/bench/rivalry" --
		sh -ec 'l2bench l2cache_0 0x100 8 "$@"; sh rivalry' sh)

	case $1 in
	ours)	boot "${falkor[@]}" "$ours" ;;
	theirs)	boot "${theirs[@]}" "${falkor[@]}" ' '{l2_cache_,cluster_pmu_,l2cache_pmu_,kryo_l2_} ;;
	many)	boot --topology "0,0,$(seq -s, 23)" -- l2bench l2cache_0 0x100 8 "$ours" ;;
	dsu)	boot --machine dsu-acpi -- l2bench l2cache_0 0x500 6 "$ours" ;;
	arm)	boot --machine dsu-acpi "${theirs[@]}" -- l2bench arm_dsu_0 0x500 6 '[arm_dsu_pmu]' ;;
	kunpeng)
		boot --machine kunpeng920 -- l2bench l2cache_0 0x30 8 "$ours" ;;
	hisi)	boot --machine kunpeng920 "${theirs[@]}" --model junk=off -- \
			l2bench hisi_sccl1_l3c0 0x30 8 ' hisi_l3c_pmu_' ' hisi_uncore_pmu_' ;;
	grace)	boot --machine grace -- l2bench l2cache_0 0x30 6 "$ours" ;;
	cspmu)	boot --machine grace "${theirs[@]}" -- \
			l2bench nvidia_scf_pmu_0 0x30 6 '[arm_cspmu_module]' '[nvidia_cspmu]' ;;
	# For l2stat, the first figure is instructions and the second KiB.
	tool)	boot --machine dsu --model generation=100 -- l2stat-bench 0 100 1000 ;;
	esac
}

# measure GUEST...: each boots only if $figures does not have its figures yet.
measure() {
	local guest file name a i

	for guest; do
		file=$figures/$guest-$kernel
		[[ -e $file ]] || { run_guest "$guest" >"$file.new" && mv "$file.new" "$file"; } ||
			die "$(<"$file.new")"
		while read -r name a i; do
			# shellcheck disable=SC2034 # for the caller
			accesses[$guest.$name]=$a instructions[$guest.$name]=$i
		done <"$file"
	done
}

tool() {
	echo "${accesses[tool.$1]}"
}

# top_cost PROCESSES: beyond that of a run with none.
top_cost() {
	echo $(($(tool "top-$1") - $(tool top-0)))
}

# What one cluster keeps; the perf core's own per-CPU data is not ours.
cluster_bytes() {
	kernel_select "$kernel"
	"${CROSS_COMPILE}readelf" --debug-dump=info "$MODULE_DIR/l2cache_pmu.ko" | awk '
		/DW_TAG/ { structure = /structure_type/; name = "" }
		structure && /DW_AT_name/ { name = $NF }
		name != "" && /DW_AT_byte_size/ { size[name] = $NF }
		# Falkor has 16 files that are made from tables.
		END { print size["l2c_cluster_pmu"] + size["qcom_l2"] + 16 * (size["dev_ext_attribute"] + 8) }'
}
