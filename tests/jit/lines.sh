#!/bin/bash
# The source file and lines given to collector_func_load reach the viewer, on every engine.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/jit/lib.sh
. "$DWELL_SOURCE/tests/jit/lib.sh"
build steered "$DWELL_BUILD/libcollectorAPI.a"

for engine in $(engines); do
	dwell collect --engine="$engine" -o "$engine.er" ./steered generated >out
	"$DWELL_BUILD/tests/jit/locate" "$engine.er" >frames
	expect_text frames '^jit_one script.js:10 from 10, 10\*5 11\*3$'
	expect_text frames '^jit_two script.js:10 from 10, 10\*5 11\*3$'
	expect_text frames '^\[anon\]\+0x[0-9a-f]+ \?:0 from 0,$'
done
