# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Headless Chromium, for pages that we have made ourselves.

need_browser() {
	host_packages chromium fonts-dejavu-core
}

# browse FILE OPTION...: with no network. As root, Chromium will not start with its sandbox.
browse() {
	local profile status=0

	profile=$(mktemp -d)
	chromium --headless --no-sandbox --disable-gpu --hide-scrollbars --enable-logging=stderr \
		--disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' \
		--user-data-dir="$profile" "${@:2}" "file://$(realpath "$1")" || status=$?
	rm -rf "$profile"
	return $status
}
