#!/bin/bash
# Major faults too short for the poller to see are still datapfault, and a wait for a disk is iowait.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_perf_events
build pages

dwell collect -o thrash.er ./pages thrash >out
(($(said out major) > 5000)) || skip 'files in the temporary folder are not on a disk'
faulting=$(inclusive thrash.er from_disk datapfault)
unexplained=$(folded_sum thrash.er '<Unattributed>' sleep)
((faulting + unexplained > 50000000)) || skip 'this disk is read without waiting'
expect_measured 'share of the waiting that is explained' "$faulting / ($faulting + $unexplained)" 0.6 1

syncing=$(inclusive thrash.er fsync iowait)
misnamed=$(inclusive thrash.er fsync sleep)
((syncing + misnamed < 5000000)) ||
	expect_measured 'share of the wait in fsync that is iowait' "$syncing / ($syncing + $misnamed)" 0.6 1
