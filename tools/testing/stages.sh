# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2153,SC2154 # run and plan set $level, $machine and $role
# From the plan's cases to as few boots as will do.
#
# A case names tests and the options that they need. On each kernel it becomes a
# stage: one run of l2test, with the tests that can turn out differently there.
# Stages that need the same firmware tables and command line share a boot.

# On this kernel the reference machine runs every test.
HOME_KERNEL=6.12
# As enum varies in lib/l2test.h.
declare -A VARIES=([NEITHER]=0 [KERNEL]=1 [FAMILY]=2 [BOTH]=3)
declare -A masks_of boot_name boot_script names_taken
boots=()

# guest_tests: a line "SUITE.TEST WHAT-IT-VARIES-WITH" for each.
guest_tests() {
	sed -nE 's/^TEST\((\w+), (\w+), .*, (\w+)\)$/\1.\2 \3/p' "$TOP"/tools/testing/guest/test_*.c
}

while read -r name varies; do
	masks_of[$name]=${VARIES[$varies]}
	masks_of[${name%.*}]+=" ${VARIES[$varies]}"
done < <(guest_tests)

# any_varies MASK WORD...: is there a test among the words that varies with all of MASK?
any_varies() {
	local word mask

	for word in "${@:2}"; do
		[[ $word != *=* ]] || continue
		for mask in ${masks_of[$word]:?no test is called $word}; do
			(((mask & $1) != $1)) || return 0
		done
	done
	return 1
}

machine_has_kernel() {
	[[ " $(machine_says "$machine" also) " == *" $1 "* ]]
}

# add_stage NAME KERNEL BOOT-OPTIONS L2TEST-ARGUMENT...
add_stage() {
	local boot="$machine $2 $3" name=$machine-$1 command

	if [[ ! ${boot_name[$boot]-} ]]; then
		[[ ! ${names_taken[$name/$2]-} ]] || name+=-$((${#names_taken[$name/$2]} + 1))
		names_taken[$machine-$1/$2]+=x
		boot_name[$boot]=$name
		boots+=("$boot")
	fi
	printf -v command " '%s'" "${@:4}"
	boot_script[$boot]+="echo '# $1:' l2test$command; l2test$command || failed=1; "
}

# add_case NAME OPTION... -- L2TEST-ARGUMENT...
# The options are those of tools/vm/run, and:
#   --alone                 the host runs nothing else meanwhile
#   --only KERNEL           on that kernel alone, and there every test
#   --except KERNEL
#   --each-kernel           the reference machine has all tests, the others those that can differ
add_case() {
	local name=$1 only='' except='' each='' boot='' live=() kernel kernels=$HOME_KERNEL mask limit
	shift

	while [[ $1 != -- ]]; do
		case $1 in
		--only)			only=$2; shift ;;
		--except)		except+=" $2 "; shift ;;
		--each-kernel)		each=yes ;;
		--param)		live+=("$1=$2"); shift ;;
		--no-load)		live+=("$1") ;;
		--model)		if [[ $2 =~ ^($LIVE_OPTIONS)= ]]; then
						live+=("$1=$2")
					else
						boot+=" $1 $2"
					fi
					shift ;;
		*)			boot+=" $1" ;;
		esac
		shift
	done
	shift
	# Where the module must not take the device, or finds none, it is never loaded at boot.
	[[ $boot != *--in-tree* && $role ]] || [[ ${live[*]} != *--no-load* ]] || boot+=" --no-load"

	[[ $level != full ]] || kernels="$KERNELS $(machine_says "$machine" also)"
	for kernel in ${only:-$kernels}; do
		[[ "$except $(machine_says "$machine" lacks) " != *" $kernel "* ]] || continue
		# PREEMPT_RT matters to the locks, which the suites and idle states exercise.
		[[ $kernel != rt || $only$each || $name == idle ]] || continue
		mask=0 limit=()
		if [[ $kernel == debug ]]; then
			limit=(timeout=900)
		elif [[ ! $only ]]; then
			[[ $kernel == "$HOME_KERNEL" ]] || ((mask |= VARIES[KERNEL]))
			[[ ! $each || $role == reference ]] || ((mask |= VARIES[FAMILY]))
		fi
		if any_varies "$mask" "$@"; then
			add_stage "$name" "$kernel" "$boot" "${live[@]}" "--varies=$mask" \
				"${limit[@]}" "$@"
		fi
	done
}

# Make a job of each boot. Those that need the host to themselves come last.
add_boots() {
	local boot machine kernel options prefix

	for prefix in '' alone; do
		for boot in "${boots[@]}"; do
			read -r machine kernel options <<<"$boot"
			[[ $options == *--alone* && $prefix || $options != *--alone* && ! $prefix ]] ||
				continue
			# shellcheck disable=SC2086 # several words, or none
			$prefix guest "${boot_name[$boot]}" "$kernel" --machine "$machine" \
				${options/--alone} -- sh -c "${boot_script[$boot]} exit \$failed"
		done
	done
}
