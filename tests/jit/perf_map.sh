#!/bin/bash
# A perf map names code by time, also late, but never by half a line or from a doubtful file.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/jit/lib.sh
. "$DWELL_SOURCE/tests/jit/lib.sh"
build toy_jit

for engine in $(engines); do
	dwell collect --engine="$engine" -o "$engine.er" ./toy_jit map >out
	remove_map
	expect_map_phases "$engine.er"
	dwell print -functions "$engine.er" >functions
	expect_between "rows of the late name" "$(grep -c ' late' functions)" 1 1
done

refused() {
	dwell collect -o "$1.er" ./toy_jit "$1" >out 2>err
	remove_map
	expect_text err "may lack names: /tmp/perf-[0-9]+.map $2"
	expect_unnamed "$1.er" spoilt
}
refused stale 'is older than the process'
refused fifo 'is not a regular file'
refused garbage 'has lines that are not'
((EUID != 0)) || refused foreign 'belongs to another user'
