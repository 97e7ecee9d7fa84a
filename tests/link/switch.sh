#!/bin/bash
# dwell ctl switches tracing on, off and on again in running processes, and pauses it.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/link/lib.sh
. "$DWELL_SOURCE/tests/link/lib.sh"

# start ENGINE OPTION...
start() {
	clear_cues
	dwell collect --engine="$1" "${@:2}" ./linked tree 2>err &
	agent=$!
	end_with_test $agent
	wait_until test -e done.0 -a -e done.0c
}

finish() {
	touch go.5
	wait $agent || fail "$(cat err)"
	expect_no_text err 'cannot|lost|not traced'
}

for engine in $(engines); do
	start "$engine" -o "$engine.er"
	run_lot 1 c
	dwell ctl "$engine.er" heaptrace on
	run_lot 2 c
	dwell ctl "$engine.er" heaptrace off
	run_lot 3 c
	dwell ctl "$engine.er" task leaks
	run_lot 4 c
	finish
	expect_lots "$engine.er" four=800 two=400
done

start auto -o paused.er -H on
run_lot 1 c
dwell ctl paused.er pause
run_lot 2 c
dwell ctl paused.er iotrace on
dwell ctl paused.er resume
run_lot 3 c
dwell ctl paused.er heaptrace off
run_lot 4 c
finish
expect_lots paused.er one=200 three=600
