#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The device tree bindings, and the overlays on the boards' trees from Debian's kernel.
# bats file_tags=remembered

load common
load tree
load checkers

kernel_select 6.12

setup_file() {
	need_checkers
	need_kernel
}

# with_overlay BOARD OVERLAY: the board's tree from Debian's kernel, with the overlay on it.
with_overlay() {
	dtc -q -@ -I dts -o overlay.dtbo "$2"
	fdtoverlay -i "$KERNEL_DIR/boards/$1.dtb" -o "$1.dtb" overlay.dtbo
}

# Only what our own schemas say: the rest of a board's tree is not ours.
validate() {
	silent /usr/bin/dt-validate -s schema.json -l "$DEVICE_TREE/bindings" "$@"
}

# planted_omissions BOARD OVERLAY: each property that its binding requires is missed.
planted_omissions() {
	local binding required name

	binding=$(grep -rlwF "$(grep -oP 'compatible = "\K[^"]+' "$2")" "$DEVICE_TREE/bindings")
	required=$(awk '$1 == "-" && list { print $2; next } { list = $1 == "required:" }' "$binding" |
		tr -d '"' | grep -vx compatible)
	sed -E "s/^(\s*)(${required//$'\n'/|})( =|;)/\1planted-\2\3/" "$2" >planted.dtso
	with_overlay "$1" planted.dtso
	validate "$1.dtb" >findings || true
	for name in $required; do
		grep -qF "'$name' is a required property" findings ||
			same "$(<findings)" "a finding that $1 lacks $name"
	done
}

@test "device_tree" {
	local binding bindings=("$DEVICE_TREE"/bindings/perf/*.yaml) overlay board

	silent /usr/bin/dt-doc-validate -u "$DEVICE_TREE/bindings" "${bindings[@]}"
	/usr/bin/dt-mk-schema -j -o schema.json "$DEVICE_TREE/bindings"
	for binding in "${bindings[@]}"; do
		/usr/bin/dt-extract-example "$binding" | dtc -q -o example.dtb
		validate example.dtb
	done
	for overlay in "$DEVICE_TREE"/overlays/*; do
		board=$(basename "$overlay" -l2cache-pmu.dtso)
		with_overlay "$board" "$overlay"
		validate "$board.dtb"
		planted_omissions "$board" "$overlay"
	done
}
