# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # set for the scripts that include this
# QEMU from Debian's source package, with our models built in.

QEMU=$BUILD/qemu/qemu-system-aarch64
QEMU_TREE=$CACHE/qemu-$HOST_ARCH
FIRMWARE=$CACHE/firmware/usr/share/qemu-efi-aarch64/QEMU_EFI.fd
QEMU_PACKAGES=(gcc libc6-dev make ninja-build pkgconf libglib2.0-dev libfdt-dev
	zlib1g-dev flex bison python3-venv python3-tomli python3-setuptools
	python3-wheel python3-pip xz-utils rsync)

qemu_configure() {
	start_afresh
	# QEMU needs a newer meson than Debian 12 has.
	apt_use bookworm "$HOST_ARCH"
	unpack meson meson/bookworm-backports
	apt_use trixie "$HOST_ARCH"
	apt-get source --download-only qemu/trixie
	mkdir src out
	tar -xf qemu_*.orig.tar.* -C src --strip-components=1
	rm qemu_*

	(cd src && "$TOP/tools/vm/lib/qemu-hooks.sh")
	rsync -rc "$TOP/tools/vm/model/" src/hw/arm/l2vm/
	echo CONFIG_ARM_VIRT=y >src/configs/devices/aarch64-softmmu/l2vm.mak
	cp "$TOP/tools/vm/lib/qemu-cc" .
	use_meson
	cd out || return
	../src/configure --python=/usr/bin/python3 --target-list=aarch64-softmmu \
		--cc="$QEMU_TREE/qemu-cc" --host-cc=gcc \
		--without-default-features --without-default-devices \
		--with-devices-aarch64=l2vm --enable-tcg --enable-fdt=system \
		--disable-download --disable-docs --disable-werror \
		--disable-debug-info --disable-install-blobs \
		--disable-qom-cast-debug --disable-stack-protector --disable-pie \
		--extra-ldflags=-no-pie
}

use_meson() {
	export PATH=$QEMU_TREE/meson/usr/bin:$PATH
	export PYTHONPATH=$QEMU_TREE/meson/usr/lib/python3/dist-packages
}

# The tree is shared between checkouts, whose models may differ.
qemu_compile() {
	local lock

	exec {lock}>"$QEMU_TREE.lock"
	flock "$lock"
	use_meson
	rsync -rc --delete "$TOP/tools/vm/model/" "$QEMU_TREE/src/hw/arm/l2vm/"
	ninja -C "$QEMU_TREE/out" -j "$JOBS" qemu-system-aarch64
	install -s "$QEMU_TREE/out/qemu-system-aarch64" new
	mv new "$QEMU"
}

firmware_fetch() {
	start_afresh
	apt_use bookworm "$HOST_ARCH"
	unpack . qemu-efi-aarch64
}

need_qemu() {
	local key

	key=$(digest tools/vm/lib/qemu{.sh,-hooks.sh,-cc})
	step "$CACHE/firmware" 1 "fetching the UEFI firmware" firmware_fetch
	step "$QEMU_TREE" "$key" "fetching and configuring QEMU" qemu_configure
	step "$BUILD/qemu" "$key $(digest tools/vm/model)" \
		"building QEMU (minutes, the first time)" qemu_compile
}
