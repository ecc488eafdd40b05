# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # set for the scripts that include this
# Stock Debian arm64 kernels with their headers, and the module built for them.

KERNELS="6.1 6.12"
CROSS_COMPILE=aarch64-linux-gnu-
if [[ $HOST_ARCH == arm64 ]]; then
	KERNEL_PACKAGES=(gcc gcc-12 libc6-dev)
else
	KERNEL_PACKAGES=(gcc-aarch64-linux-gnu gcc-12-aarch64-linux-gnu libc6-dev-arm64-cross)
fi
KERNEL_PACKAGES+=(make libelf-dev xz-utils)

# kernel_select NAME: set KERNEL and what follows from it.
kernel_select() {
	KERNEL=$1
	case $KERNEL in
	6.1)	KERNEL_META=arm64	PERF_SUITE=bookworm ;;
	6.12)	KERNEL_META=6.12-arm64	PERF_SUITE=trixie ;;
	*)	die "no kernel '$KERNEL'; choose from: $KERNELS" ;;
	esac
	KERNEL_DIR=$CACHE/linux-$KERNEL
	MODULE_DIR=$BUILD/module-$KERNEL
}

kernel_fetch() {
	local image headers common kbuild release

	start_afresh
	# Only the meta-packages are sure to name a complete set.
	apt_use bookworm arm64
	image=$(depends_on "linux-image-$KERNEL_META" '^linux-image-')
	release=${image#linux-image-}
	release=${release%=*}
	headers=linux-headers-$release
	common=$(depends_on "$headers" '^linux-headers-.*-common')
	kbuild=$(depends_on "$headers" '^linux-kbuild-')
	unpack root "$headers" "$common"
	apt-get download "$image"
	dpkg-deb --fsys-tarfile linux-image-*.deb | tar -xC root --wildcards \
		'./boot/vmlinuz-*' '*/arm_dsu_pmu.ko*'
	rm linux-image-*.deb
	apt_use bookworm "$HOST_ARCH"
	unpack root "${kbuild%=*}"

	sed -i "s| /usr/src/| $PWD/root/usr/src/|" "root/usr/src/$headers/Makefile"
	ln -s "root/usr/src/$headers" build
	ln -s root/boot/vmlinuz-* Image
	echo "$release" >release
}

need_kernel() {
	step "$KERNEL_DIR" "1 $KERNEL_DIR" "fetching Linux $KERNEL and its headers" kernel_fetch
}

MODULE_SOURCES=(Makefile Kbuild drivers include)

# module_copy DIR: kbuild writes beside the sources, so each build gets a copy.
module_copy() {
	mkdir -p "$1"
	(cd "$TOP" && rsync -rcR --delete --exclude='*.o' --exclude='.*' \
		"${MODULE_SOURCES[@]}" "$1/")
}

# module_make DIR [ARGUMENT]...: the make command that a user would type.
module_make() {
	make -C "$1" -j "$JOBS" KDIR="$KERNEL_DIR/build" ARCH=arm64 \
		CROSS_COMPILE=$CROSS_COMPILE "${@:2}"
}

module_build() {
	module_copy "$PWD"
	module_make "$PWD"
}

need_module() {
	need_kernel
	step "$MODULE_DIR" "$(<"$KERNEL_DIR/release") $(digest "${MODULE_SOURCES[@]}")" \
		"building the module for Linux $KERNEL" module_build
}
