#!/bin/bash
# Shares of 50/30/20 come out so, with whole stacks, for root and for an ordinary user.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build shares

for engine in $(engines); do
	echo "== $engine"
	for who in command as_user; do
		run=$engine-$who.er
		$who dwell collect --engine "$engine" -o "$run" ./shares 1500 >out
		sum=$(total "$run")
		for name in fifty thirty twenty; do
			expect_near "the share of $name" "$(inclusive "$run" $name) / $sum" \
				"$(said out $name) / $(said out total)" 8
		done
		expect_near 'the total' "$sum" "$(said out total)" 10
		expect_near "the kernel's count" "$(quality "$run" 'CPU time by the kernel') * 1e9" \
			"$(said out total)" 2
		expect_measured 'whole stacks' "$(folded_sum "$run" '^_start;.*;main;work;') / $sum" 0.9 1
		expect_measured 'truncated stacks' "$(quality "$run" 'Truncated stacks')" 0 2
	done
done
