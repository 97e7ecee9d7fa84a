#!/bin/bash
# Exit, kill, detach and quit each close the experiment before GDB goes on.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
require_perf_events

number=0
for ending in continue kill 'kill inferiors 1' detach; do
	number=$((number + 1))
	debug ./debuggee <<END
tbreak third
run
collector enable
$ending
shell dwell print -header test.$number.er >header
END
	expect_closed_header header
done

for ending in quit 'echo'; do
	number=$((number + 1))
	debug ./debuggee <<END
collector enable
tbreak second
run
$ending
END
	expect_closed test.$number.er
	expect_phases test.$number.er before_main first
done

# The agent may also close it, and the next stop says so.
debug ./debuggee <<'END'
collector store experiment timed.er
tbreak first
run
collector enable
collector duration 0.001
tbreak third
continue
echo marker\n
collector status
END
expect_closed timed.er
sed '/^marker/q' out >before
expect_text before 'Recorded timed.er'
expect_text out 'No experiment is open'
