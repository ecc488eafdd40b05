# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# bash completion for l2stat

_l2stat() {
	local cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD - 1]}
	local commands="top profile list topology encode doctor scan selftest"
	local command='' words='' before='' i
	local counting="--event --interval --count --cluster --top --sort --bytes-per-beat
		--csv --json --prometheus --output --events --cpu-events --append --command-output --rate"

	for ((i = 1; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- ]]; then
			! declare -F _command_offset >/dev/null || _command_offset $((i + 1))
			return
		fi
		[[ $command || " $commands " != *" ${COMP_WORDS[i]} "* ]] || command=${COMP_WORDS[i]}
	done

	case $prev:$cur:$command in
	-o:* | --output:* | --events:* | --cgroup:*)
		compopt -o default ;;
	--identifier:*)
		words="qcom_falkor_l2 qcom_kryo_l2 arm_dsu qcom_sm6115_l2" ;;
	--by:*)
		words="process thread cgroup" ;;
	-[inctp]:* | --interval:* | --count:* | --cluster:* | --top:* | --pid:*) ;;
	--bytes-per-beat:* | --codes:* | --time:*) ;;
	*:-*:list)	words="--events --identifier --bytes-per-beat" ;;
	*:-*:topology)	words="--cluster" ;;
	*:-*:encode)	words="--cluster --per-core --events --bytes-per-beat" ;;
	*:-*:scan)	words="--cluster --output --events --codes --time" ;;
	*:-*:selftest)	words="--event --cluster --events" ;;
	*:-*:profile)	words="--event --call-graph --output --events" ;;
	*:-*:top)	words="$counting --by" ;;
	*:-*:)		words="$counting --per-core --task --pid --cgroup --help --version" ;;
	-e:* | --event:* | --sort:* | *:encode | *:list)
		before=${cur%"${cur##*,}"}
		words=$("$1" list 2>/dev/null | sed -n 's/^  \([a-z][a-z0-9_.-]*\) .*/\1/p') ;;
	*:)
		words=$commands ;;
	esac
	mapfile -t COMPREPLY < <(compgen -P "$before" -W "$words" -- "${cur##*,}")
}

complete -F _l2stat l2stat
