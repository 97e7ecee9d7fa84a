#!/bin/bash
# Libraries that take turns at one address each get their own time.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build reload -shared -fPIC -DPLUGIN=apple
mv reload apple.so
build reload -shared -fPIC -DPLUGIN=melon
mv reload melon.so
build reload -ldl

for engine in $(engines); do
	echo "== $engine"
	dwell collect --engine "$engine" -o "$engine.er" ./reload ./apple.so ./melon.so ./apple.so
	expect_near apple "$(folded_sum "$engine.er" '^_start;.*;main;run;apple')" 200e6 15
	expect_near melon "$(folded_sum "$engine.er" '^_start;.*;main;run;melon')" 100e6 20
done
