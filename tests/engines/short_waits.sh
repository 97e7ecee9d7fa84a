#!/bin/bash
# Waits of 2 ms split 70/30 come out so, beside 1,000 idle threads.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build short_waits

for engine in $(engines); do
	echo "== $engine"
	dwell collect --engine "$engine" -o "$engine.er" ./short_waits 1000 1000 >out
	often=$(inclusive "$engine.er" often total) seldom=$(inclusive "$engine.er" seldom total)
	expect_near 'the share of often' "$often / ($often + $seldom)" \
		"$(said out often) / ($(said out often) + $(said out seldom))" 10
	expect_near 'both together' "$often + $seldom" "$(said out often) + $(said out seldom)" 10
	expect_near 'the time of all threads' "$(total "$engine.er" total)" "$(said out total)" 5
	expect_measured 'idle threads asleep' "$(inclusive "$engine.er" idle sleep) / $(said out total)" 0.9 1.05
	expect_measured 'CPU time of idle threads' "$(inclusive "$engine.er" idle)" 0 "$(said out cpu)"
done
