#!/bin/bash
# The API works in an experiment that opens after its first call, and outlasts the agent.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/control/lib.sh
. "$DWELL_SOURCE/tests/control/lib.sh"
require_perf_events
require_program gdb

dwell gdb -q -nx -batch -ex 'break phases' -ex run -ex 'collector store experiment gdb.er' \
	-ex 'collector enable' -ex continue --args ./steered 10 phases >out 2>&1
expect_kept gdb.er kept_first kept_second

# As root, this attaches to another user's process.
start as_user ./steered
order 10
dwell collect -P "$target" -o attached.er 2>attached.log 9>&- &
agent=$!
end_with_test $agent
wait_until grep -q Creating attached.log
order phases
wait $agent
finish
expect_kept attached.er kept_first kept_second

# Only the first call waits for an agent that is stopped.
start dwell collect -o stopped.er ./steered
kill -STOP $job
order 200
expect_measured 'nanoseconds a call' "$(said answers nanoseconds)" 0 50e6
kill -CONT $job
wait_until grep -q 'took effect late' messages
wait_until is_in_state $job recording
order phases
expect_kept stopped.er kept_first kept_second
dwell ctl $job enable >out
order 10
kill -KILL $job
order 1000
