#!/bin/bash
# GDB tells the truth about an experiment that `dwell ctl` has changed or closed.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
require_perf_events

debug ./debuggee <<'END'
collector enable
break checkpoint
run
shell dwell ctl test.1.er pause && dwell ctl test.1.er profile timer 2
collector store experiment next.er
collector show
collector status
continue
collector resume
continue
shell dwell ctl test.1.er disable
echo marker\n
collector status
collector show profile
collector enable
END
sed '/^marker/q' out >before
sed '1,/^marker/d' out >after
expect_text before '^collector profile timer 2m$'
expect_text before '^collector store experiment next.er$'
expect_text before '[Pp]aused'
expect_text after '^Recorded test.1.er'
expect_text after '^No experiment is open'
expect_text after '^collector profile timer 2m$'
expect_text after '^Creating experiment next.er'
expect_no_text out 'unexpectedly'
expect_phases test.1.er before_main first third
