#!/bin/bash
# The counts and errors of each call of a real program are strace's.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_program strace
build deny

# strace sees the first execve, and leaves out calls that never return. Address randomisation
# decides how often the loader trims a mapping.
comparable() {
	grep -Ev '^(execve|exit_group|munmap|total|<Total>) ' | sort
}

command=(find "$DWELL_SOURCE/collector" -name '*.h' -size +1)
strace -c -f -U name,calls,errors -o table "${command[@]}" >found
awk '$2 ~ /^[0-9]+$/ { print $1, $2, $3 + 0 }' table | comparable >expected
expect_text expected '^getdents64 '

for denied in nothing perf; do
	./deny $denied dwell collect -p off --syscalls on -o $denied.er "${command[@]}" >found
	dwell print -syscalls $denied.er |
		awk 'match($0, /\+-/) { if (!root) root = RSTART; if (RSTART == root + 2) print substr($0, RSTART + 2), $3, $6 }' |
		comparable | diff -u expected -
done
