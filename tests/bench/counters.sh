#!/bin/bash
# What sampling a counter with stacks costs, beside perf: cycles, or page faults without a PMU.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
require_program perf
require_perf_events

if dwell collect -n -h cycles true 2>/dev/null; then
	build hardware_loops
	event=cycles interval=3000017 load=(./hardware_loops 200000000)
else
	build pages
	event=page-faults interval=101 load=(sh -c 'for _ in 1 2 3 4 5 6 7 8; do ./pages; done')
fi

run() {
	rm -rf test.1.er perf.data
	case $1 in
	alone) timed alone "${load[@]}" ;;
	perf) timed perf perf record -q --no-buildid-cache -e $event -c $interval --call-graph dwarf "${load[@]}" ;;
	dwell) timed dwell dwell collect -p off -h $event,$interval "${load[@]}" ;;
	esac
}
in_rotation run alone perf dwell
heading "A sample every $interval $event"
row 'elapsed time' "$(ratio_with_spread perf alone $WALL)" "$(ratio_with_spread dwell alone $WALL)"
row 'CPU time, with the profiler' "$(ratio_with_spread perf alone $CPU)" "$(ratio_with_spread dwell alone $CPU)"
