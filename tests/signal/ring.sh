#!/bin/bash
# A program that writes over the ring costs samples, and a full ring is counted.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/signal/lib.sh
. "$DWELL_SOURCE/tests/signal/lib.sh"
build guest

record scribble
expect_text scribble.err 'wrote over the memory'
expect_spun scribble after_damage

# Deep stacks fill the ring in under a second while the agent stands still.
dwell collect --engine=signal -o full.er sh -c 'while [ ! -e go ]; do sleep 0.01; done
	for i in 1 2 3 4 5 6; do ./guest stacks; done; touch over' >/dev/null 2>err &
agent=$!
end_with_test $agent
wait_until grep -q Creating err
sleep 0.2
kill -STOP $agent
touch go
wait_until test -e over
kill -CONT $agent
wait $agent
expect_measured 'lost events' "$(quality full.er 'Lost events')" 1 2000
