#!/bin/bash
# What data addresses add to clock profiling, and how many of a real program's accesses get one.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
require_program sqlite3

contend() {
	local profiler=()
	rm -rf "$1.er"
	case $1 in
	clock) profiler=(dwell collect -o clock.er) ;;
	data) profiler=(dwell collect -p + -o data.er) ;;
	esac
	timed "$1" "${profiler[@]}" sqlite3 :memory: ".read $DWELL_SOURCE/tests/bench/query.sql"
}

in_rotation contend alone clock data
all=$(total data.er memtime)
exact=$(dwell export folded -m memtime --filter 'DSTATUS == exact' data.er | awk '{ sum += $NF } END { printf "%.0f", sum }')

heading "sqlite3 with -p +, beside the clock alone as the peer, $(calc %.1f "$(median alone "$WALL")") s alone"
row 'wall time' "$(ratio_with_spread clock alone "$WALL")" "$(ratio_with_spread data alone "$WALL")"
row 'CPU time with the profiler' "$(ratio_with_spread clock alone "$CPU")" "$(ratio_with_spread data alone "$CPU")"
row 'memory access time with an address, %' '' "$(calc %.0f "100 * $exact / $all")"
