#!/bin/bash
# Switching heap tracing on in TARGETS fresh processes whose threads churn malloc and dlopen.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
build injectee
TARGETS=${TARGETS:-200}
mapfile -t allowed < <(engines)
refused=0 hung=0 harmed=0

for ((round = 0; round < TARGETS; round++)); do
	rm -rf ready run.er
	./injectee churn >ready &
	target=$!
	end_with_test $target
	wait_until test -s ready
	status=0
	timeout -s KILL 30 ./measure joins.times dwell collect --engine "${allowed[round % ${#allowed[@]}]}" \
		-H on -A off -o run.er -P $target -t 0.01 2>log || status=$?
	((status == 0)) || cat log >&2
	((status != 137)) || hung=$((hung + 1))
	((status == 0 || status == 137)) || refused=$((refused + 1))
	kill -TERM $target
	wait $target || harmed=$((harmed + 1))
done

heading "Heap tracing in $TARGETS fresh, busy targets" ' '
row 'refused, for lack of a safe point' '' $refused
row 'hung' '' $hung 0
row 'targets harmed' '' $harmed 0
row 'ms to attach, trace for 10 ms and leave' '' "$(calc %.0f "$(median joins $WALL) * 1000")"
