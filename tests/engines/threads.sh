#!/bin/bash
# Every thread is sampled, also one that lives for only a few intervals.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build threads

for engine in $(engines); do
	echo "== $engine"
	for who in command as_user; do
		run=$engine-$who.er
		$who dwell collect --engine "$engine" -o "$run" ./threads 500 4 4 >out
		expect_near 'time in the threads' "$(inclusive "$run" worker)" "$(said out worker)" 12
		expect_between '<Unattributed>' "$(inclusive "$run" '<Unattributed>') / $(total "$run")" 0 0.05
		expect_between 'threads' "$(quality "$run" Threads)" 501 501
	done
done
