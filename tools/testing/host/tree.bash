# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # set for the suites that load this
# What the host's tests read from the tree, so that a new hardware family needs no edit in them.

BACK_ENDS=$TOP/drivers/perf/l2cache/hw
DEVICE_TREE=$TOP/Documentation/devicetree

# families_with MEMBER: the NAME of each l2c_NAME that sets MEMBER.
families_with() {
	awk -v member="$1" '
		/^const struct l2c_family l2c_[a-z0-9_]+ = / { name = substr($4, 5) }
		name && $1 == "." member { print name }
		/^}/ { name = "" }' "$BACK_ENDS"/*.c | LC_ALL=C sort | grep .
}

families() {
	families_with name
}

# options_of KEYWORD: the options that the families' entries in Kconfig name after KEYWORD.
options_of() {
	sed -nE "/^if L2CACHE_PMU/,/^endif/ s/^\t$1 //p" "$TOP/Kconfig" | grep -oE '[A-Z][A-Z0-9_]+' |
		sort -u
}

# The names of a unit's registers start alike, as L2PMCR and L2PMRESR do with L2PM.
register_stems() {
	grep -hoP '^#define\s+\K[A-Z0-9]{2,}?PM' "$BACK_ENDS"/*.[ch]
}

# The families, their makers and their registers. Arm is also the name of the architecture.
vendor_words() {
	{
		families
		sed -nE '/^if L2CACHE_PMU/,/^endif/ s/^\tbool "(\w+).*/\1/p' "$TOP/Kconfig"
		grep -rhoP '"\K[a-z0-9]+(?=,[a-z][a-z0-9-]*")' "$BACK_ENDS" "$DEVICE_TREE" --exclude='*.o' \
			--exclude='.*'
		register_stems
	} | tr '[:upper:]' '[:lower:]' | sort -u | grep -vx arm
}

# What builds the Debian packages.
PACKAGING=(build-essential debhelper dh-dkms fakeroot libdw-dev libjansson-dev libjs-dygraphs libncurses-dev
	libpcre2-dev)
