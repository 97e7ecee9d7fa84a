#!/bin/bash
# Tracing joins a process that nobody prepared, leaves it in every way, and joins it again.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/link/lib.sh
. "$DWELL_SOURCE/tests/link/lib.sh"

# attach ENGINE EXPERIMENT
attach() {
	dwell collect --engine="$1" -H on -o "$2" -P "$target" 2>err &
	agent=$!
	end_with_test $agent
	wait_until is_recording "$target"
}

for engine in $(engines); do
	start_cued
	attach "$engine" "first.$engine.er"
	run_lot 1
	expect_error . dwell collect -H on -o twice.er -P "$target" -t 0.1
	kill -TERM $agent
	wait $agent || fail "$(cat err)"
	[[ $engine == signal ]] || has_let_go "$target" || fail 'it still shares memory'
	run_lot 2

	attach "$engine" "killed.$engine.er"
	kill -KILL $agent
	wait $agent 2>/dev/null || true
	run_lot 3

	attach "$engine" "last.$engine.er"
	run_lot 4
	touch go.5
	wait "$target" || fail 'the target was harmed'
	wait $agent
	expect_lots "first.$engine.er" one=100
	expect_lots "last.$engine.er" four=400
done
