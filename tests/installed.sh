#!/bin/bash
# An installed Dwell finds its own parts: it records under GDB, and reports.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_program gdb
require_perf_events
build shares

dwell gdb -q -nx -batch -ex 'break work' -ex run -ex 'collector enable' -ex finish \
	-ex 'collector report' --args ./shares 300 >session 2>&1
expect_text session ' fifty$'
expect_near 'the time under work' "$(inclusive test.1.er work)" 0.3e9 20

studio=$DWELL_BUILD/../lib/dwell/studio
if [[ -d $studio ]]; then
	"$studio/collect" -o studio.er ./shares 100 >/dev/null
	expect_text <("$studio/er_print" -functions studio.er) ' fifty$'
fi
