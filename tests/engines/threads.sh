#!/bin/bash
# Every thread is sampled, also one that lives for only a few intervals.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build threads

for engine in $(engines); do
	echo "== $engine"
	# perf hears of every switch. The others need a tick, or the kernel's timer, to find a thread.
	count=20 milliseconds=50 margin=20
	[[ $engine != perf ]] || count=500 milliseconds=4 margin=5
	for who in command as_user; do
		run=$engine-$who.er
		$who dwell collect --engine "$engine" -o "$run" ./threads $count $milliseconds 4 >out
		expect_near 'time in the threads' "$(inclusive "$run" worker)" "$(said out worker)" "($margin + 7)"
		expect_measured '<Unattributed>' "100 * $(inclusive "$run" '<Unattributed>') / $(total "$run")" 0 $margin
		expect_between 'threads' "$(quality "$run" Threads)" "$count + 1" "$count + 1"
	done
done
