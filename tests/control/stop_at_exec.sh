#!/bin/bash
# -x leaves the program stopped before its first instruction, free for a debugger.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/control/lib.sh
. "$DWELL_SOURCE/tests/control/lib.sh"
require_perf_events
require_program gdb

start_stopped() {
	: >"$1.log"
	dwell collect -x -o "$1" ./steered work 2>"$1.log" &
	job=$!
	end_with_test $job
	wait_until grep -q 'is stopped' "$1.log"
	target=$(said "$1.log" Process)
	end_with_test "$target"
	expect_text "/proc/$target/status" 'State:.T'
	expect_text "/proc/$target/status" 'TracerPid:.0$'
	expect_text "/proc/$target/maps" steered
	expect_no_text "/proc/$target/maps" 'libc\.so'
}

start_stopped continued.er
kill -CONT "$target"
wait $job
expect_kept continued.er kept_first

start_stopped debugged.er
gdb -q -nx -batch -p "$target" -ex 'handle SIGSTOP nostop nopass' -ex 'break kept_first' \
	-ex continue -ex continue >out 2>&1
expect_text out 'Breakpoint 1, .*kept_first'
wait $job
expect_kept debugged.er kept_first

expect_error 'cannot go with -P' dwell collect -x -P $$
