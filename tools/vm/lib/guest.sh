# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # set for the scripts that include this
# The guest's files: Debian's busybox, perf and sqlite3, and the programs built here.

GUEST_PACKAGES=(cpio libjs-dygraphs)
PROGRAMS=$BUILD/guest
GUEST_SOURCES=(include tools/{Makefile,demo,l2stat} tools/vm/{guest,model/port.h}
	tools/testing/{bench,guest,lib,released})

# pack DIR: a cpio archive on standard output.
pack() {
	(cd "$1" && find . -print0 | cpio -0 -o -H newc -R 0:0 --quiet)
}

# take FILE: copy a program from all/ to root/, with the libraries it names.
take() {
	local name path

	install -D "all/$1" "root/$1"
	for name in $("${CROSS_COMPILE}readelf" -d "all/$1" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p'); do
		path=usr/lib/aarch64-linux-gnu/$name
		[[ -e root/$path ]] || take "$path"
	done
}

userland_fetch() {
	local perf=linux-perf

	start_afresh
	apt_use "${PERF_SUITE%-backports}" arm64
	[[ $PERF_SUITE != *-backports ]] || perf+=/$PERF_SUITE
	if [[ $PERF_SUITE == bullseye ]]; then
		unpack_closure all linux-perf-5.10
		mv all/usr/bin/perf{_5.10,}
		# Our own programs need a newer C library.
		apt_use bookworm arm64
		perf=libc6
	fi
	unpack_closure all busybox-static "$perf" kexec-tools sqlite3
	mkdir -p root/{dev,etc,proc,root,sys,tmp,usr/{bin,lib,sbin}}
	ln -st root usr/{bin,lib,sbin}
	take usr/bin/busybox
	take usr/bin/perf
	take usr/sbin/kexec
	take usr/bin/sqlite3
	ln -s busybox root/usr/bin/sh
	ln -s aarch64-linux-gnu/ld-linux-aarch64.so.1 root/usr/lib/
	pack root >base.cpio
	rm -r all root
}

libraries_fetch() {
	start_afresh
	apt_use bookworm arm64
	unpack debs libjansson-dev libncurses-dev libpcre2-dev ncurses-base libdw-dev \
		libelf-dev zlib1g-dev liblzma-dev libbz2-dev
	mkdir include lib
	cp -Pr debs/usr/include/{*.h,elfutils} include
	cp debs/usr/lib/*/lib{jansson,ncursesw,pcre2-8,tinfo,dw,elf,z,lzma,bz2}.a lib
	cp -r debs/lib/terminfo .
	rm -r debs
}

programs_build() {
	local libraries=$CACHE/l2stat-libraries

	make -C "$TOP/tools/l2stat" -j "$JOBS" O="$PWD/l2stat" CC="${CROSS_COMPILE}gcc" STATIC=1 \
		CPPFLAGS="-I$libraries/include" LDFLAGS="-L$libraries/lib"
	install -D -t root/usr/local/bin l2stat/l2stat
	mkdir -p root/etc
	cp -r "$libraries/terminfo" root/etc
	make -C "$TOP/tools" -j "$JOBS" O="$PWD" CROSS_COMPILE="$CROSS_COMPILE" guest
}

need_guest() {
	USERLAND=$CACHE/userland-$PERF_SUITE
	step "$USERLAND" 2 "fetching busybox, perf and sqlite3 from Debian $PERF_SUITE" userland_fetch
	step "$CACHE/l2stat-libraries" 4 "fetching l2stat's libraries for arm64" libraries_fetch
	step "$PROGRAMS" "$(digest "${GUEST_SOURCES[@]}")" "building the guest's programs" programs_build
}
