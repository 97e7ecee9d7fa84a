#!/bin/bash
# With each engine, traced calls find their thread and image across every kind of fork and exec.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/link/lib.sh
. "$DWELL_SOURCE/tests/link/lib.sh"

for engine in $(engines); do
	as_user dwell collect --engine="$engine" -H on -o "$engine.er" ./linked family 2>err
	expect_no_text err 'cannot|lost|not traced'
	expect_lots "$engine.er" in_fork=260 in_program=527 in_thread=110 one=100
	expect_lots "$engine.er/_f2.er" in_fork=13
	expect_lots "$engine.er/_f2_x1.er" in_program=17
	expect_lots "$engine.er/_f3_x1.er" in_program=17
	expect_lots "$engine.er/_x1.er" in_program=17

	# Only the signal engine may leave its marks on the program.
	[[ $engine != signal ]] || continue
	dwell collect --engine="$engine" -H on -o "quiet.$engine.er" cat /proc/self/{timers,status} >out
	expect_no_text out '^ID:'
	expect_text out '^SigCgt:\s0+$'
done

dwell collect -p off -H on -o alone.er ./linked >out
expect_lots alone.er one=100 three=300 two=200
