# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2153 # l2stat.bash sets $PMUS
# The sysfs files of the kernel's arm-cmn driver, for each generation of mesh and of Linux.

# mesh NUMBER FILTER-TERM NODE-TYPE EVENT=ID...: with type 1, an event's count is its config.
mesh() {
	local dir=$PMUS/arm_cmn_$1 event

	mkdir -p "$dir"/{events,format}
	echo 1 >"$dir/type"
	echo 0 >"$dir/cpumask"
	echo config:0-15 >"$dir/format/type"
	echo config:16-26 >"$dir/format/eventid"
	echo config:27-30 >"$dir/format/$2"
	for event in "${@:4}"; do
		echo "type=$3,eventid=${event#*=}$([[ $event != *_all=* ]] || echo ",$2=0x0")" \
			>"$dir/events/${event%=*}"
	done
}

HNF=(hnf_{cache_miss=0x1,slc_sf_cache_access=0x2,mc_retries=0xc,mc_reqs=0xd,snp_fwded=0x1f})
HNS=(hns_{cache_miss_all=0x1,slc_sf_cache_access_all=0x2,mc_reqs_local_all=0xd})

# In Linux 6.1, a mesh has no identifier, and no link to its device.
cmn600_on_6_1() {
	mesh 0 occupid 0x5 "${HNF[@]}"
}

cmn650_on_6_12() {
	mesh 0 occupid 0x5 "${HNF[@]}"
	echo 43602 >"$PMUS/arm_cmn_0/identifier"
}

cmn700_on_6_12() {
	mesh 0 occupid 0x200 "${HNS[@]}" hns_mc_retries_local=0xc hns_snp_fwded=0x1f
	echo 43c03 >"$PMUS/arm_cmn_0/identifier"
}

# Revision 2 counts forwarding snoops only for each virtual channel.
s3_r2_on_7() {
	mesh 0 filter 0x200 "${HNS[@]}" hns_mc_retries_local_all=0xc hns_snp_fwded_vc0=0x1f
	echo 43e02 >"$PMUS/arm_cmn_0/identifier"
}

# Two DSUs, and two meshes, of which the kernel found the second socket's first.
altra_with_meshes() {
	local n

	machine arm_dsu 6 0 1
	common_events l2cache_0
	common_events l2cache_1
	for n in 0 1; do
		mesh $n occupid 0x5 "${HNF[@]}"
		mkdir -p "$PMUS/arm_cmn_$n/device/firmware_node"
		echo $((1 - n)) >"$PMUS/arm_cmn_$n/device/firmware_node/uid"
	done
	echo 2 >"$PMUS/arm_cmn_0/type"
}
