# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# bash completion for l2stat

_l2stat() {
	local cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD - 1]}
	local commands="why top profile sharing compare record report list topology encode doctor"
	local command='' words='' before='' i
	local lists="--events --cpu-events" rows="--per-core --task --pid --cgroup"
	local view="--top --sort --rate --csv --json"
	local counting="--event --interval --count --cluster --bytes-per-beat --output --append
		--command-output $lists"

	commands+=" scan selftest"
	for ((i = 1; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- ]]; then
			! declare -F _command_offset >/dev/null || _command_offset $((i + 1))
			return
		fi
		[[ $command || " $commands " != *" ${COMP_WORDS[i]} "* ]] || command=${COMP_WORDS[i]}
	done

	case $prev:$cur:$command in
	-o:* | --output:* | --events:* | --cpu-events:* | --cgroup:* | --dump:*)
		compopt -o default ;;
	--command-output:*)
		compopt -o default
		words="null stderr" ;;
	--identifier:*)
		words="qcom_falkor_l2 qcom_kryo_l2 arm_dsu qcom_sm6115_l2" ;;
	--by:*)
		words="process thread cgroup" ;;
	-[inctpF]:* | --interval:* | --count:* | --cluster:* | --top:* | --pid:* | --frequency:*) ;;
	--bytes-per-beat:* | --codes:* | --time:* | -[rw]:* | --runs:* | --warmup:* | --fail-if:*) ;;
	--max-runs:* | --name:* | --prepare:* | --period:*) ;;
	--from:* | --to:* | --at:* | --process:*) ;;
	*:-*:list)	words="$lists --identifier --bytes-per-beat --json" ;;
	*:-*:doctor)	words="--dump" ;;
	*:-*:topology)	words="--cluster --json" ;;
	*:-*:encode)	words="--cluster --per-core $lists --bytes-per-beat" ;;
	*:-*:scan)	words="--cluster --output --events --codes --time" ;;
	*:-*:selftest)	words="--event --cluster --events --save" ;;
	*:-*:profile)	words="--event --call-graph --frequency --output --pid --cgroup --time $lists" ;;
	*:-*:why)	words="--pid --cgroup --time --frequency --json --output --command-output" ;;
	*:-*:sharing)	words="--pid --time --period --top --json --output" ;;
	*:-*:top)	words="$counting $view --prometheus --by" ;;
	*:-*:compare)	words="--event --cluster --runs --warmup --fail-if --task --rate --csv --json
				--max-runs --allow-inconclusive --name --prepare
				--markdown --output --command-output --bytes-per-beat $lists" ;;
	*:-*:record)	words="$counting $rows --by --runs --warmup --prepare" ;;
	*:-*:report)	words="--event --interval --cluster --output $view --html --trace
				--from --to --at --pid --process --cgroup" ;;
	*:-*:)		words="$counting $view $rows --per-kind --prometheus --help --version" ;;
	-e:* | --event:* | --sort:* | *:encode | *:list)
		before=${cur%"${cur##*,}"}
		words=$("$1" list 2>/dev/null | sed -n 's/^  \([a-z][a-z0-9_.-]*\) .*/\1/p') ;;
	*:report | *:compare | *:sharing)
		compopt -o default ;;
	*:)
		words=$commands ;;
	esac
	mapfile -t COMPREPLY < <(compgen -P "$before" -W "$words" -- "${cur##*,}")
}

complete -F _l2stat l2stat
