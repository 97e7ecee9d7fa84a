#!/bin/bash
# Recording is switched at breakpoints and in their commands, and stops take sample points.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
require_perf_events

debug ./debuggee <<'END'
break checkpoint
run
collector enable
continue
collector disable
collector enable
collector profile timer 2
continue
collector disable
collector show profile
END
expect_phases test.1.er second
expect_phases test.2.er third
expect_text out '^collector profile timer 2m$'
dwell print -sample_detail test.1.er >samples
expect_text samples 'Ended by: +debugger stop'

debug ./debuggee <<'END'
collector dbxsample off
break checkpoint if number == 1
commands
  silent
  collector pause
  continue
end
break checkpoint if number == 2
commands
  collector resume
  collector sample record resumed
  continue
end
collector enable
run
END
expect_phases test.3.er before_main first third
expect_text out '^Breakpoint 2, checkpoint'
dwell print -sample_detail test.3.er >samples
expect_text samples 'Label: +resumed'
expect_no_text samples 'Ended by: +debugger stop'
