#!/bin/bash
# The distribution's own sqlite3, stripped and without frame pointers, gives whole stacks in little space.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_perf_events
require_program sqlite3
cp "$DWELL_SOURCE/tests/bench/query.sql" .

as_user dwell collect sqlite3 :memory: '.read query.sql' >collected
expect_text collected '^600000\|'
samples=$(quality test.1.er 'Clock samples')
expect_measured 'truncated stacks' "$(quality test.1.er 'Truncated stacks')" 0 "$samples / 500"
expect_measured 'time under sqlite3_step' "$(inclusive test.1.er sqlite3_step) / $(total test.1.er)" 0.7 1
expect_between 'bytes per sample' "$(stat -c %s test.1.er/data) / $samples" 1 24
