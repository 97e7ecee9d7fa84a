# Completion for dwell in bash. The words come from its --help, so they are never out of date.
# shellcheck shell=bash

_dwell_options() {
	"$1" help "$2" 2>/dev/null | sed -nE 's/^  (-[^ ]*( [^ ]+)*).*/\1/p' |
		grep -oE '(^| )--?[A-Za-z][A-Za-z0-9_-]*'
}

# The first words of a table in the help, such as the commands or the formats.
_dwell_rows() {
	"$@" 2>/dev/null | sed -nE '/^Example/q; /^  dwell /d; s/^  ([a-z]+) .*/\1/p'
}

_dwell_offer() {
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "$2")
}

# An experiment is a folder, but is complete without its slash.
_dwell_experiments() {
	local path
	while IFS= read -r path; do
		case $path in
		*.er | *.erg) COMPREPLY+=("$(printf %q "$path") ") ;;
		*) [[ ! -d $path ]] || COMPREPLY+=("$(printf %q "$path")/") ;;
		esac
	done < <(compgen -f -- "$1")
	((${#COMPREPLY[@]} == 0)) || compopt -o nospace
}

_dwell() {
	local dwell=${1/#\~/$HOME} word=$2 previous=$3 command=${COMP_WORDS[1]}
	local -a pids
	COMPREPLY=()

	if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
		_dwell_offer "$(_dwell_rows "$dwell" --help)" "$word"
	elif [[ $word == -* ]]; then
		_dwell_offer "--help $(_dwell_options "$dwell" "$command")" "$word"
	elif [[ $previous == -P || $previous == doctor ]]; then
		pids=(/proc/[0-9]*)
		_dwell_offer "${pids[*]#/proc/}" "$word"
	elif [[ $command:$COMP_CWORD == export:2 || $command:$COMP_CWORD == ctl:3 ]]; then
		_dwell_offer "$(_dwell_rows "$dwell" help "$command")" "$word"
	elif [[ $command =~ ^(view|print|export|archive|label|ctl|cp|mv|rm)$ ]] &&
		[[ ! $previous =~ ^-(script|outfile|appendfile)$ ]]; then
		_dwell_experiments "$word"
	elif [[ $command =~ ^(collect|gdb|kernel)$ && $word && $word != */* ]]; then
		mapfile -t COMPREPLY < <(compgen -c -f -- "$word")
		compopt -o filenames
	fi
}

complete -o default -F _dwell dwell
