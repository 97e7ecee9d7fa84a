#!/bin/bash
# Without tracepoints, GDB's catchpoint sees every call, and debugging goes on as usual.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/syscalls/lib.sh
. "$DWELL_SOURCE/tests/syscalls/lib.sh"
export SHELL=/bin/sh
require_program gdb

debug() {
	cat >script.gdb
	"$@" dwell gdb -batch -x script.gdb ./caller >out 2>&1 || fail "GDB failed:"$'\n'"$(cat out)"
}

debug ./deny perf <<-'END'
	collector systrace on
	collector enable
	run known
END
expect_text out "traced with GDB's .catch syscall., which adds"
expect_no_text out 'Catchpoint|deleted or disabled'
expect_known test.1.er

DWELL_GDB=${DWELL_TEST_GDB_MINIMAL:-gdb} debug as_user <<-'END'
	break known
	run known
	collector enable
	shell dwell gdb-tracepoints || dwell ctl test.2.er systrace on
	collector systrace on
	printf "last %d\n", $bpnum
	break open_missing
	continue
	delete
	finish
	next
	catch syscall 999
	continue
	continue
	disable
	tbreak spawn
	continue
	collector systrace off
	info breakpoints
	continue
END
as_user dwell gdb-tracepoints 2>/dev/null || expect_text out 'only a command in GDB can switch this on'
expect_text out '^last 1$'
expect_text out 'require\(syscall\(999\)'
expect_text out 'call to syscall 999'
expect_text out 'returned from syscall 999'
expect_no_text out '_dwell_systrace|any syscall|deleted or disabled'
expect_calls test.2.er 300 'SYSCALL == getppid' ';ask_parent;'
expect_calls test.2.er 7 'SYSERRNO == ENOENT' ';open_missing;'
expect_calls test.2.er 1 'SYSCALL == clock_nanosleep' ';nap;'
expect_calls test.2.er 1 'SYSCALL == 999'
expect_calls test.2.er 0 'SYSCALL == vfork'

if has_tracepoints; then
	debug env <<-'END'
		collector systrace on
		collector enable
		run known
		info breakpoints
	END
	expect_text out 'No breakpoints'
	expect_known test.3.er
fi
