#!/bin/bash
# What it takes to profile a program that does nothing.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
require_program perf
require_perf_events

for ((round = 0; round < 3 * ROUNDS; round++)); do
	rm -rf run.er perf.data
	# The kernel turns its perf hooks off a second after their last use. Both pay for turning them on.
	sleep 1.2
	timed dwell dwell collect -o run.er /bin/true
	sleep 1.2
	timed perf "${PERF_RECORD[@]}" /bin/true
done
heading 'Profiling /bin/true'
row 'wall time' "$(calc %.0f "1000 * $(median perf "$WALL")") ms" \
	"$(calc %.0f "1000 * $(median dwell "$WALL")") ms"
row "as a share of perf's" '' "$(ratio_with_spread dwell perf "$WALL")" x0.1
