# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Everything that a script needs to build or boot the test machine.

# shellcheck source=tools/vm/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
. "$TOP/tools/vm/lib/debian.sh"
. "$TOP/tools/vm/lib/qemu.sh"
. "$TOP/tools/vm/lib/kernel.sh"
. "$TOP/tools/vm/lib/kernel-debug.sh"
. "$TOP/tools/vm/lib/guest.sh"
. "$TOP/tools/vm/lib/machine.sh"

# A script adds to this what it needs besides, so that all is installed at once.
MORE_PACKAGES=()

need_host() {
	host_packages debian-archive-keyring "${QEMU_PACKAGES[@]}" \
		"${KERNEL_PACKAGES[@]}" "${GUEST_PACKAGES[@]}" "${MORE_PACKAGES[@]}"
}
