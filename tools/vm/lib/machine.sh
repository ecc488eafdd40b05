# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # set for the scripts that include this
# The machines' files. Documentation/test-machine.rst describes their keys.

MACHINES=$TOP/tools/vm/machines

# machine_lines NAME: its file without comments, and with continued lines joined.
# "like OTHER" stands for the lines of OTHER that describe the family.
machine_lines() {
	local key value

	# shellcheck disable=SC2162 # a backslash continues a line
	while read key value; do
		case $key in
		'' | '#'*)	;;
		like)		machine_lines "$value" |
					grep -E '^(model (family|core-events)=|rival|blacklist|traits|codes|cycles|unnamed)' ;;
		*)		echo "$key $value" ;;
		esac
	done <"$MACHINES/$1"
}

# machine_says NAME KEY: the rest of each such line.
machine_says() {
	machine_lines "$1" | sed -n "s/^$2 //p"
}
