#!/bin/bash
# Stopped at every call, the target sees no EINTR, short transfer or lost signal, also at detach. It
# outlives a killed agent, and a job-stopped one stays stopped.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_attach
build deny
build fragile
build touchy

./deny perf dwell collect --syscalls on -p 100u ./fragile

start_target "${AS_USER[@]}" ./touchy
for _ in 1 2 3 4 5; do
	start_agent "${AS_USER[@]}" dwell collect --syscalls on -A off -P "$target"
	sleep "0.0$((RANDOM % 4))$((RANDOM % 10))"
	kill -TERM "$agent"
	wait "$agent" 2>/dev/null || true
	wait_until is_free "$target"
	! has_ended "$target" || fail "the target failed: $(cat target.out)"
done
end_target

build caller
./caller loop 4000000000 &
target=$!
end_with_test $target
start_agent ./deny perf dwell collect --syscalls on -A off -P "$target"
kill -KILL "$agent"
wait_until is_free "$target"
! has_ended "$target" || fail "the target ended with the agent"
kill -KILL "$target"

build crowd
start_target ./crowd 1 1 0 10
kill -STOP "$target"
wait_until is_in_state "$target" T
touch go
start_agent ./deny perf dwell collect --syscalls on -o stopped.er -P "$target"
[[ $(state_of "$target") == [Tt] && ! -e 'done' ]] || fail "the target was woken"
kill -CONT "$target"
record_the_work
expect_between 'calls after SIGCONT' "$(total stopped.er syscalls)" 1 1e9
