#!/bin/bash
# Shares of 50/30/20 come out so, with whole stacks, for root and for an ordinary user.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_perf_events
build shares

for who in command as_user; do
	$who dwell collect -o $who.er ./shares 1500 >$who.out
	sum=$(total $who.er)
	for name in fifty thirty twenty; do
		expect_near "the share of $name" "$(inclusive $who.er $name) / $sum" \
			"$(said $who.out $name) / $(said $who.out total)" 8
	done
	expect_near 'the total' "$sum" "$(said $who.out total)" 10
	expect_near "the kernel's count" "$(quality $who.er 'CPU time by the kernel') * 1e9" \
		"$(said $who.out total)" 2
	expect_between 'whole stacks' "$(folded_sum $who.er '^_start;.*;main;work;') / $sum" 0.9 1
	expect_between 'truncated stacks' "$(quality $who.er 'Truncated stacks')" 0 2
done
