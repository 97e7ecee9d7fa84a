#!/bin/bash
# The pages of faults count a real process's by segment, and lead to the lines that caused them.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"
require_perf_events
build pages

dwell collect -p off -F off -A off --faults on -o a.er ./pages >out
open_view faults a.er
see 'Page faults by segment'
see " $(total a.er faults) +100\\.0 .*<Total>"
keys / anon Enter
see '^> .* rw-p .*\[anon\]'
keys Enter
see 'Page faults by caller'
see ' touch.*pages\.c'
resize 200 50
see ' touch.*pages\.c'
keys q
see 'status 0'
