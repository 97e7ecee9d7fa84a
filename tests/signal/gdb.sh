#!/bin/bash
# Where perf is denied, GDB records through the runtime, and debugs as it did without.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/signal/lib.sh
. "$DWELL_SOURCE/tests/signal/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
build deny

without_perf() {
	cat >script.gdb
	as_user ./deny perf dwell gdb -batch -x script.gdb ./debuggee </dev/null >out 2>&1 ||
		fail "GDB failed:"$'\n'"$(cat out)"
	expect_no_text out 'SIGURG'
}

without_perf <<'END'
break first
run
break malloc
break third
disable 3
collector enable
info breakpoints
delete 2
advance second
collector pause
tbreak third
continue
collector resume
watch progress
continue
collector disable
delete
break second
run
collector enable
collector disable
collector enable
next
tbreak checkpoint
continue
detach
END
expect_text out 'Using the signal engine'
expect_text out '^2 +breakpoint +keep y'
expect_text out '^3 +breakpoint +keep n'
expect_text out 'New value = 3'
expect_phases test.1.er first third
expect_phases test.3.er second

without_perf <<'END'
collector enable
run
END
expect_text out 'exited with code 07'
expect_phases test.4.er before_main first second third

without_perf <<'END'
set non-stop on
break second
run
collector enable
continue
END
expect_text out 'exited with code 07'
expect_phases test.5.er second third

as_user ./deny perf dwell gdb -batch -ex starti -ex 'collector enable' -ex continue ./debuggee >out 2>&1
expect_text out 'waits for the first safe moment'
expect_phases test.6.er before_main first second third
expect_text out 'exited with code 07'
