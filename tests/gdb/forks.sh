#!/bin/bash
# An experiment stays open while GDB holds any of its processes, however GDB follows a fork.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
require_perf_events

build forker

debug ./forker <<'END'
collector enable
run wait
END
expect_whole test.1.er before_fork parent_late
expect_whole test.1.er/_f1.er child_early child_late

# A daemon: the founder is let go, and exits.
debug ./forker <<'END'
set follow-fork-mode child
collector enable
break child_late
run leave
shell sleep 0.2
collector enable
collector sample record in-child
continue
shell dwell print -header test.2.er >header
END
expect_text out 'already open'
expect_closed_header header
expect_whole test.2.er/_f1.er child_early child_late
dwell print -sample_detail test.2.er/_f1.er >samples
expect_text samples 'Label: +in-child'

for mode in same new; do
	debug ./forker <<END
collector store experiment $mode.er
set follow-fork-mode child
set follow-exec-mode $mode
set breakpoint pending on
collector enable
break third
run leave ./debuggee
collector pause
continue
END
	expect_phases $mode.er/_f1_x1.er before_main first second
	expect_closed $mode.er
done

# Both are held, and the end of one closes nothing.
for ending in continue detach; do
	debug ./forker <<END
collector store experiment $ending.er
set detach-on-fork off
collector enable
run leave
inferior 2
break child_late
continue
collector status
$ending
shell dwell print -header $ending.er >header
END
	expect_no_text out 'No experiment is open'
	expect_closed_header header
	expect_whole $ending.er/_f1.er child_early
done
expect_whole continue.er/_f1.er child_late
expect_between 'time after the detach' "$(inclusive detach.er child_late)" 0 0

# A child that is not followed can have an experiment of its own.
debug ./forker <<'END'
collector store experiment apart.1.er
collector follow off
set follow-fork-mode child
collector enable
break child_late
run leave
collector enable
continue
END
expect_whole apart.1.er before_fork
expect_whole apart.2.er child_late
[[ ! -e apart.1.er/_f1.er ]] || fail 'the child was followed'
