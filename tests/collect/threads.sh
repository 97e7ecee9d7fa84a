#!/bin/bash
# Every thread is sampled, also one that lives for only a few intervals.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_perf_events
build threads

for who in command as_user; do
	$who dwell collect -o $who.er ./threads 500 4 4 >$who.out
	expect_near 'time in the threads' "$(inclusive $who.er worker)" "$(said $who.out worker)" 12
	expect_between '<Unattributed>' "$(inclusive $who.er '<Unattributed>') / $(total $who.er)" 0 0.05
	expect_between 'threads' "$(quality $who.er Threads)" 501 501
done
