#!/bin/bash
# No wait is interrupted and no transfer cut short, even at ten times the usual rate.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build fragile
./fragile

for engine in $(engines); do
	echo "== $engine"
	as_user dwell collect --engine "$engine" -p 100u -o "$engine.er" ./fragile
	expect_measured 'time in transfers' "$(folded_sum "$engine.er" '^_start;.*;main;transfer' total)" 0.5e9 60e9
done
