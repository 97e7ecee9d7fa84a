#!/bin/bash
# collector view lends the terminal to the analyzer, and sets the breakpoints marked there.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"
require_perf_events

# shellcheck disable=SC2016
folder='a "b" $(touch injected) $arg0'
mkdir "$folder"
cat >start.gdb <<END
set pagination off
set style enabled off
collector store directory '$folder'
set debug-file-directory
collector archive off
collector enable
tbreak checkpoint
run
END
echo 'tabs functions' >.er.rc
open_terminal 'dwell gdb -q -x start.gdb ./debuggee'
see '^\(gdb\)$'
keys 'collector view' Enter
see '^ Recording .*'
keys / '^first$' Enter b / before_main Enter b
see '^ Break at +before_main, first$'
see '\*first$'
keys b
see '^ Break at +first$'
keys / '^main$' Enter a / 'third\(\)' Enter b
see '^ Break at +debuggee.c:[0-9]+, first$'
see '[0-9]+ *\* *third'
keys C-c
see '^Breakpoint 2 at 0x'
see '^Breakpoint 3 at 0x'
see '^\(gdb\)$'
expect_no_text screen 'Quit|Breakpoint 4|SIGINT'
[[ ! -e injected ]] || fail 'a path was run'

# Enter goes on, as after `list`.
keys 'set listsize 1' Enter 'collector list debuggee.c:22,22' Enter
see ' 22  \{$'
keys Enter
see ' 23 +spin_ms'
keys 'save breakpoints marked' Enter continue Enter
see '^[0-9]+[[:space:]]+third\(\);'
keys continue Enter
see 'exited with code 07'
expect_text marked "-function '?first"
keys quit Enter
see 'status 0, modes kept'
