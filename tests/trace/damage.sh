#!/bin/bash
# Calls outlive a killed target, the target outlives its agent, and each loss is told.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/trace/lib.sh
. "$DWELL_SOURCE/tests/trace/lib.sh"

build traced_hazards

dwell collect -H on -p off -o killed.er ./traced_hazards killed 2>killed.err && fail 'not killed'
expect_calls killed 1000 '^_start;.*;killed;counted;malloc$'

trace scribble -p off ./traced_hazards scribble
expect_text scribble.out '^counted 204000$'
expect_text scribble.err 'wrote over the memory'
(($(quality scribble.er 'Lost events') > 0)) || fail 'no loss is counted'

# flood NAME BLOCKS SIGNAL [cramped]: the agent gets the signal, and the program goes on alone.
flood() {
	rm -f ready go 'done'
	dwell collect -H on -p off --engine=signal -o "$1.er" ./traced_hazards flood "$2" "${@:4}" \
		>"$1.out" 2>"$1.err" &
	agent=$!
	end_with_test $agent
	wait_until test -e ready
	kill "-$3" $agent
	touch go
	wait_until test -e 'done'
}

flood dead 500000 KILL
wait_until grep -q '^counted 500001$' dead.out

# More than the agent is normally behind by, and then more than there is room for.
flood late 500000 STOP
kill -CONT $agent
wait $agent
expect_exact late

flood stopped 100000 STOP cramped
kill -CONT $agent
wait $agent
expect_text stopped.err 'traced calls were lost'
kept=$(($(inclusive stopped.er counted heapalloccnt) * 2))
expect_between 'calls kept or lost' "$kept + $(quality stopped.er 'Lost events')" 200000 200020
