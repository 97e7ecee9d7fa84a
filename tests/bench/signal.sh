#!/bin/bash
# What the signal engine costs and gives under GDB, where perf_event_open is denied.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
require_program gdb
build deny
build tree

# GDB's own start is no part of the slowdown, so the time is taken from inside it.
run() {
	local enable=(-ex 'collector enable')
	[[ $1 == dwell ]] || enable=()
	[[ $1 != dwell ]] || rm -rf test.1.er
	./deny perf dwell gdb -batch -ex "break $first" -ex run -ex delete "${enable[@]}" \
		-ex 'break _exit' -ex 'shell date +%s.%N >began' -ex continue \
		-ex 'shell date +%s.%N >ended' -ex continue --args "${command[@]}" </dev/null >"$1.log" 2>&1 ||
		fail "$(tail -n 5 "$1.log")"
	calc '%f\n' "$(<ended) - $(<began)" >>"$1.times"
}

compare() {
	local title=$1 first=$2 command=("${@:3}") sampled
	rm -f ./*.times
	in_rotation run alone dwell
	sampled=$(quality test.1.er 'Sampled CPU time')

	heading "$title under GDB, $(calc %.1f "$(median alone "$WALL")") s alone" ' '
	row 'wall time' '' "$(ratio_with_spread dwell alone "$WALL")" 'x1.03'
	row 'samples per second of CPU time' '' "$(calc %.0f "$(quality test.1.er 'Clock samples') / $sampled")"
	row 'stacks that reach the outermost frame' '' "$(complete_stacks test.1.er)%" '99.9%'
	row '<Unattributed>' '' \
		"$(calc %.1f "100 * $(inclusive test.1.er '<Unattributed>') / $(total test.1.er)")%" 'under 3%'
}

compare 'Synthetic 50/30/20' main ./tree 2000
