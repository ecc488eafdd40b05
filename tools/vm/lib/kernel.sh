# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # set for the scripts that include this
# Stock Debian arm64 kernels with their headers, and the module built for them.

KERNELS="6.1 6.12 7"
CROSS_COMPILE=aarch64-linux-gnu-
if [[ $HOST_ARCH == arm64 ]]; then
	KERNEL_PACKAGES=(gcc gcc-12 libc6-dev)
else
	KERNEL_PACKAGES=(gcc-aarch64-linux-gnu gcc-12-aarch64-linux-gnu libc6-dev-arm64-cross)
fi
KERNEL_PACKAGES+=(make libelf-dev xz-utils patchelf)

# kernel_select NAME[-plain]: set KERNEL and what follows from it. The suffix asks for the plain
# build of the module.
kernel_select() {
	KERNEL=${1%-plain} KERNEL_SUITE=bookworm PERF_SUITE=trixie MODULE_OPTIONS=()
	case $KERNEL in
	5.10)	KERNEL_META=linux-image-arm64 KERNEL_SUITE=bullseye PERF_SUITE=bullseye ;;
	6.1)	KERNEL_META=linux-image-arm64 PERF_SUITE=bookworm ;;
	6.12)	KERNEL_META=linux-image-6.12-arm64 ;;
	# Before Debian's 6.12.115, perf_pmu_migrate_context() leaves most events behind.
	6.12.95) KERNEL_META=linux-image-6.12.95+deb12-arm64 ;;
	rt)	KERNEL_META=linux-image-6.12-rt-arm64 ;;
	7)	KERNEL_META=linux-image-arm64/trixie-backports KERNEL_SUITE=trixie
		PERF_SUITE=trixie-backports ;;
	debug)	;;
	*)	die "no kernel '$KERNEL'; choose from: 5.10 $KERNELS 6.12.95 rt debug" ;;
	esac
	KERNEL_DIR=$CACHE/linux-$KERNEL
	MODULE_DIR=$BUILD/module-$1
	# Debian's newest kernel moves on, and the tests are how the shim comes to be trusted there.
	[[ $1 != 7 ]] || MODULE_OPTIONS=(CONFIG_L2CACHE_PMU_SHIM=y)
	[[ $1 != *-plain ]] || MODULE_OPTIONS=(CONFIG_L2CACHE_PMU_SHIM=n)
}

# Make the programs below root/ use the C library there, which is newer than the host's.
use_own_libraries() {
	local libraries loader file

	libraries=$(dirname "$PWD"/root/usr/lib/*/libc.so.6)
	loader=$(echo "$libraries"/ld-linux-*)
	find root/usr/{bin,libexec,lib/linux-kbuild-*} -type f -perm -u+x | while read -r file; do
		patchelf --print-interpreter "$file" >/dev/null 2>&1 || continue
		patchelf --set-interpreter "$loader" "$file"
		patchelf --force-rpath --set-rpath "$libraries" "$file"
	done
	mkdir bin
	ln -st bin "$PWD"/root/usr/bin/aarch64-linux-gnu-*
}

kernel_fetch() {
	local image headers common kbuild release parts module

	start_afresh
	# Only the meta-packages are sure to name a complete set.
	apt_use "$KERNEL_SUITE" arm64
	image=$KERNEL_META
	[[ $image == *+deb* ]] || image=$(depends_on "$KERNEL_META" '^linux-image-')
	release=${image#linux-image-}
	release=${release%=*}
	headers=linux-headers-$release
	common=$(depends_on "$headers" '^linux-headers-.*-common')
	kbuild=$(depends_on "$headers" '^linux-kbuild-')
	parts=("$image")
	[[ $KERNEL_SUITE != trixie ]] || parts=(linux-{base,binary,modules}-"$release")
	unpack image "${parts[@]}"
	unpack headers "$headers" "$common"

	apt_use "$KERNEL_SUITE" "$HOST_ARCH"
	if [[ $KERNEL_SUITE != trixie ]]; then
		unpack root "${kbuild%=*}"
		# Bullseye's headers ask for its own compiler, and the host's will do.
		mkdir bin
		ln -s "$(command -v "${CROSS_COMPILE}gcc-12")" "bin/${CROSS_COMPILE}gcc-10"
	else
		unpack_closure root "${kbuild%=*}" gcc-14-aarch64-linux-gnu
		use_own_libraries
	fi
	cp -al headers/usr root/
	sed -i "s|\([ =]\)/usr/src/|\1$PWD/root/usr/src/|" "root/usr/src/$headers/Makefile"
	ln -s "root/usr/src/$headers" build
	echo "$release" >release

	mkdir in-tree boards
	find image -type f -name 'vmlinuz*' -exec mv {} Image \;
	find image -path '*/qcom/*.dtb' -type f -exec mv -t boards {} +
	for module in arm_dsu_pmu arm_spe_pmu arm-cmn qcom-apcs-ipc-mailbox; do
		find image -name "$module.ko*" -exec mv -t in-tree {} +
	done
	find in-tree -name '*.xz' -exec unxz {} +
	rm -r image headers
}

need_kernel() {
	if [[ $KERNEL == debug ]]; then
		need_debug_kernel
	else
		step "$KERNEL_DIR" "4 $KERNEL_DIR" "fetching Linux $KERNEL and its headers" kernel_fetch
	fi
}

MODULE_SOURCES=(Makefile Kbuild Kconfig drivers include)
STRICT=(W=1 KCFLAGS=-Werror)

# module_copy DIR [PATH]: kbuild writes beside the sources, so each build gets a copy.
module_copy() {
	mkdir -p "$1"
	(cd "$TOP" && rsync -rcR --delete --exclude='*.o' --exclude='*.gcno' --exclude='.*' \
		"${MODULE_SOURCES[@]}" "${@:2}" "$1/")
}

# module_make DIR [ARGUMENT]...: the make command that a user would type.
module_make() {
	PATH=$KERNEL_DIR/bin:$PATH make -C "$1" -j "$JOBS" KDIR="$KERNEL_DIR/build" ARCH=arm64 \
		CROSS_COMPILE=$CROSS_COMPILE "${MODULE_OPTIONS[@]}" "${@:2}"
}

# kbuild DIR ARGUMENT...: call the kernel's own Makefile for the module in DIR.
kbuild() {
	PATH=$KERNEL_DIR/bin:$PATH make -C "$KERNEL_DIR/build" -j "$JOBS" M="$1" ARCH=arm64 \
		CROSS_COMPILE=$CROSS_COMPILE CONFIG_DEBUG_INFO_BTF_MODULES= "${@:2}"
}

# foreign_module_make DIR [ARGUMENT]...: build some other module, which has only a Kbuild file.
foreign_module_make() {
	kbuild "$@" modules
}

# On 6.12 this is a plain make, which the build tests start from. Elsewhere it is also
# the check for warnings, which saves a build.
module_build() {
	module_copy "$PWD"
	if [[ $MODULE_DIR == */module-6.12 ]]; then
		module_make "$PWD"
	else
		module_make "$PWD" "${STRICT[@]}"
	fi
}

need_module() {
	local sources=("${MODULE_SOURCES[@]}") command=module_build

	need_kernel
	[[ $KERNEL != debug ]] || sources+=("$TEST_MODULES") command=debug_modules_build
	step "$MODULE_DIR" "$(<"$KERNEL_DIR/release") $(digest "${sources[@]}")" \
		"building the module for Linux ${MODULE_DIR##*/module-}" $command
}

rival_build() {
	local version

	start_afresh
	version=$(grep -oE '^[0-9]+\.[0-9]+' "$KERNEL_DIR/release")
	apt_use "$KERNEL_SUITE" "$HOST_ARCH"
	unpack deb "linux-source-$version"
	tar -xf "deb/usr/src/linux-source-$version.tar.xz" --strip-components=4 \
		"linux-source-$version/drivers/perf/$1"
	rm -r deb
	foreign_module_make "$PWD" "${@:2}"
	"${CROSS_COMPILE}strip" -g ./*.ko
}

# need_rival FOLDER OPTION...: a driver of the kernel's own that Debian does not build.
need_rival() {
	RIVAL_DIR=$CACHE/$1-$KERNEL
	step "$RIVAL_DIR" "$(<"$KERNEL_DIR/release") $*" "building the kernel's $1" rival_build "$@"
}
