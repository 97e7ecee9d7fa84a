#!/bin/bash
# What differs at a real prompt: hooks that GDB leaves out there, Enter, and coloured source.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"
require_perf_events

cat >start.gdb <<'END'
set pagination off
set confirm off
set debug-file-directory
collector archive off
END

./debuggee wait >target.out &
pid=$!
end_with_test $pid
wait_until grep -qs waiting target.out
open_terminal 'dwell gdb -q -x start.gdb'
see '^\(gdb\)$'
keys 'collector enable' Enter "attach $pid" Enter 'set var released = 1' Enter \
	'tbreak checkpoint if number == 1' Enter continue Enter finish Enter
see '^[0-9]+[[:space:]]+second\(\);'
keys next Enter Enter
see '^[0-9]+[[:space:]]+third\(\);'
keys "collector list $(grep -n '^.first();' "$DWELL_SOURCE/tests/targets/debuggee.c" | tail -n 1 | cut -d: -f1)" Enter
see '[0-9]\.[0-9]+ .* first\(\);'
keys detach Enter quit Enter
see 'status 0, modes kept'
expect_phases test.1.er first second

build fpe_steps -O0
open_terminal 'dwell gdb -q -x start.gdb ./fpe_steps'
see '^\(gdb\)$'
keys 'break divide' Enter run Enter 'collector enable' Enter 'collector fpetrace on' Enter del Enter continue Enter
see 'exited normally|received signal'
expect_no_text screen 'received signal'
keys quit Enter
see 'status 0, modes kept'
expect_between 'exceptions after delete' "$(total test.2.er fpe)" 9 10
