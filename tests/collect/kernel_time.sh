#!/bin/bash
# Time in the kernel is accounted for, also where it may not be sampled, and never blamed on mere computing.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_perf_events
build kernel_time

for who in command as_user; do
	$who dwell collect -o $who.er ./kernel_time >$who.out
	expect_near 'the total' "$(total $who.er)" "$(said $who.out total)" 10
	expect_between 'system time' "$(total $who.er system) / $(total $who.er)" 0.15 0.8
	expect_near 'time under short_calls' "$(inclusive $who.er short_calls)" \
		"$(said $who.out short_calls)" 15
	expect_near 'time under compute' "$(inclusive $who.er compute)" "$(said $who.out compute)" 20
	expect_between '<Unattributed>' "$(inclusive $who.er '<Unattributed>') / $(total $who.er)" 0 0.05
done
