#compdef dwell
# Completion for dwell in zsh. The words come from its --help, so they are never out of date.

local dwell=${~words[1]} command=$words[2] previous=$words[CURRENT-1]
local -a rows

if ((CURRENT == 2)) || [[ $command == help ]]; then
	rows=(${(f)"$($dwell --help | sed -nE 's/^  ([a-z]+)  +/\1:/p')"})
	_describe command rows
elif [[ $PREFIX == -* ]]; then
	rows=(${(f)"$($dwell help $command 2>/dev/null | sed -nE '
		s/^  (-[A-Za-z]), (--[a-z-]+)( [^ ]+)*  +(.*)/\1:\4\n\2:\4/p; t
		s/^  (--?[A-Za-z][A-Za-z0-9_-]*)( [^ ]+)*  +(.*)/\1:\3/p; t
		s/^  (--?[A-Za-z][A-Za-z0-9_-]*) ?(.*)/\1:\2/p')"})
	_describe -o option rows || _describe option rows
elif [[ $previous == (-P|doctor) ]]; then
	_pids
elif [[ $command:$CURRENT == (export:3|ctl:4) ]]; then
	rows=(${(f)"$($dwell help $command | sed -nE '/^Example/q; s/^  ([a-z]+)( [^ ]+)*  +/\1:/p')"})
	_describe $command rows
elif [[ $command == (view|print|export|archive|label|ctl|cp|mv|rm) &&
	$previous != -(script|outfile|appendfile) ]]; then
	_path_files -g '*.(er|erg)' -S ' ' || _files
elif [[ $command == (collect|gdb|kernel) ]]; then
	_alternative 'commands:command:_command_names -e' 'files:file:_files'
else
	_files
fi
