#!/bin/bash
# A running process is recorded after `attach` and `gdb -p`, and lives on afterwards.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
require_perf_events

start_target() {
	rm -f target.out
	./debuggee wait >target.out &
	pid=$!
	end_with_test $pid
	wait_until grep -qs waiting target.out
}

expect_target_finishes() {
	local status=0
	wait $pid || status=$?
	((status == 7)) || fail "the target ended with status $status"
}

start_target
debug -p $pid <<'END'
collector enable
set var released = 1
tbreak checkpoint if number == 3
continue
END
expect_target_finishes
expect_phases test.1.er first second third
expect_closed test.1.er

start_target
debug -q <<END
collector enable
attach $pid
set var released = 1
tbreak checkpoint if number == 3
continue
detach
END
expect_target_finishes
expect_phases test.2.er first second third
