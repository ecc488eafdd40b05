#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Installs the driver in an arm64 Debian system, reboots, counts and uninstalls.
# The system is Debian's packages unpacked into the guest's memory. What the first
# boot changes is carried over to the second, as a disk would.
# bats file_tags=release,remembered

load common

setup_file() {
	need_host
	need_kernel
	step "$SYSTEM" "4 $(<"$KERNEL_DIR/release")" "fetching an arm64 Debian system" system_fetch
}

# The commit of the last release.
PREVIOUS=c0d1718
SYSTEM=$CACHE/debian-system
MORE_PACKAGES+=(git kmod)
kernel_select 6.12

# No maintainer script runs, since the host cannot run them: this does what matters of them.
system_fetch() {
	local release package packages wanted

	start_afresh
	release=$(<"$KERNEL_DIR/release")
	apt_use bookworm arm64
	wanted=(base-files bash coreutils dash diffutils dkms dpkg findutils git grep gzip hostname
		init-system-helpers libc-bin "linux-headers-$release" mawk mount sed tar udev
		util-linux)
	unpack_closure root "${wanted[@]}"
	packages=$(apt-get -s install "${wanted[@]}" | sed -nE 's/^Inst ([^ ]+) .*/\1/p')
	mkdir -p root/var/lib/dpkg/{info,updates} root/usr/local/lib
	# shellcheck disable=SC2086 # one word for each package
	apt-cache show --no-all-versions $packages |
		grep -E '^(Package|Version|Architecture|Provides|Multi-Arch|Maintainer): |^$' |
		sed '/^Package:/a Status: install ok installed\nDescription: unpacked' \
		>root/var/lib/dpkg/status
	# One package owns every folder, so that a purge removes none of the system's.
	sed -n 's/^Package: //p' root/var/lib/dpkg/status | while read -r package; do
		touch "root/var/lib/dpkg/info/$package"{,:arm64}.list
	done
	(cd root && find . -maxdepth 4 -xtype d | sed 's/^\.//; s|^$|/.|; p; s|^/usr/lib|/lib|') \
		>root/var/lib/dpkg/info/base-files.list
	echo 1 >root/var/lib/dpkg/info/format
	ln -s mawk root/usr/bin/awk
	echo 'root:x:0:0::/root:/bin/sh' >root/etc/passwd
	echo 'root:x:0:' >root/etc/group
	rm -rf root/usr/share/{doc,info,locale,man}/*

	# Of the kernel's modules only our rival: depmod over all would take the emulator minutes.
	rm -r "root/lib/modules/$release/kernel" root/boot/vmlinuz*
	install -D -t "root/lib/modules/$release/kernel" "$KERNEL_DIR/in-tree/arm_dsu_pmu.ko"
	echo kernel/arm_dsu_pmu.ko >"root/lib/modules/$release/modules.order"
	touch "root/lib/modules/$release"/modules.builtin{,.modinfo}
	PATH=$PATH:/usr/sbin depmod -b root "$release"
}

# Junk would leave counters running, which arm_dsu_pmu cannot bear and the emulator pays for.
boot() {
	"$TOP/tools/vm/run" --machine dsu --topology 0,0 --model junk=off --no-load --timeout 3000 \
		--memory 4096 --tree system --put "$TOP/tools/testing/host/debian-guest" -- sh debian-guest "$@"
}

# install_from package|upgrade|git
install_from() {
	mkdir system
	cp -al "$SYSTEM/root" system/debian 2>/dev/null || cp -a "$SYSTEM/root" system/debian
	if [[ $1 == upgrade ]]; then
		mkdir previous
		git -C "$TOP" archive $PREVIOUS | tar -xC previous
		L2VM_BUILD=$PWD/previous/build make -C previous deb
		cp previous/build/deb/l2cache-pmu-dkms_*.deb system/debian/root/previous.deb
	fi
	if [[ $1 != git ]]; then
		L2VM_BUILD=$PWD make -C "$TOP" deb
		cp deb/l2cache-pmu-dkms_*.deb system/debian/root/
	else
		rsync -a --exclude=/.git --exclude=/build "$TOP/" source
		git -C source init -q
		git -C source add .
		git -C source -c user.name=test -c user.email=test@invalid commit -qm test
		git clone -q --bare source system/debian/root/l2cache-pmu.git
	fi

	boot install "$1" >changes.tar
	tar -xf changes.tar -C system/debian --keep-directory-symlink
	boot check "$1"
}

@test "install_from package" { install_from package; }
@test "install_from upgrade" { install_from upgrade; }
@test "install_from git" { install_from git; }
