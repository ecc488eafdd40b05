# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # set for the scripts that include this
# The debug kernel, built from Debian's source, and the modules built for it.

SOURCE_DIR=$CACHE/linux-source
DEBUG_CONFIG=tools/vm/debug.config
TEST_MODULES=tools/testing/kernel

source_fetch() {
	start_afresh
	apt_use bookworm "$HOST_ARCH"
	unpack deb linux-source-6.12
	mkdir tree
	tar -xf deb/usr/src/linux-source-6.12.tar.xz -C tree --strip-components=1 \
		--exclude='*/drivers/gpu/drm/amd/include'
	rm -r deb
}

need_source() {
	host_packages bc bison flex
	step "$SOURCE_DIR" 1 "fetching the source of Linux 6.12" source_fetch
}

debug_build() {
	local make=(make -C "$SOURCE_DIR/tree" -j "$JOBS" O="$PWD/build" ARCH=arm64
		    CROSS_COMPILE="$CROSS_COMPILE")

	"${make[@]}" KCONFIG_ALLCONFIG="$TOP/$DEBUG_CONFIG" allnoconfig
	# Kconfig silently drops an option whose dependencies are not met.
	if grep '^CONFIG' "$TOP/$DEBUG_CONFIG" | grep -vxFf build/.config; then
		die "these options did not take effect"
	fi
	"${make[@]}" Image modules

	cp build/arch/arm64/boot/Image .
	mkdir -p in-tree
	find build -name '*.ko' -exec cp -t in-tree {} +
	echo "$(<build/include/config/kernel.release) $(digest $DEBUG_CONFIG)" >release
}

need_debug_kernel() {
	need_source
	step "$KERNEL_DIR" "$(digest $DEBUG_CONFIG) $KERNEL_DIR" "building the debug kernel" debug_build
}

# debug_modules_make DIR: the module, counting its lines, and those that test it.
debug_modules_make() {
	module_make "$1" GCOV_PROFILE=y &&
	foreign_module_make "$1/$TEST_MODULES"
}

debug_modules_build() {
	module_copy "$PWD" $TEST_MODULES
	debug_modules_make "$PWD"
}
