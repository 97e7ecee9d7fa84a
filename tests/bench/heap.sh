#!/bin/bash
# What tracing a call of malloc or free costs, the recorder's CPU included, and how fast a large
# recording is reported. HEAP_EVENTS sets the size of that one; each tool records it once.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"

require_program heaptrack
require_program perl
build heap_loop
events=${HEAP_EVENTS:-50000000}

cat >words.pl <<'PERL'
for my $round (1 .. 8) {
	my %seen;
	$seen{"word$_"} = [split //, $_ * $round] for 1 .. 20000;
}
PERL

# record TOOL: run $command under it.
record() {
	rm -rf "$1".er "$1".zst "$1".gz
	case $1 in
	plain) timed "$work.$1" "${command[@]}" ;;
	dwell) timed "$work.$1" dwell collect -H on -p off -o dwell.er "${command[@]}" ;;
	heaptrack) timed "$work.$1" heaptrack -o heaptrack "${command[@]}" ;;
	esac
}

# added TOOL COLUMN: nanoseconds a call, without what the tool takes to start and stop.
added() {
	calc %.0f "1e9 * ($(paired "$work.$1" "$work.plain" "$2" 'it - base' | middle) - \
		$(paired "idle.$1" idle.plain "$2" 'it - base' | middle)) / $calls"
}

compare() {
	work=$1 command=("${@:3}")
	in_rotation record plain heaptrack dwell
	calls=$(($(total dwell.er heapalloccnt) + $(total dwell.er heapfreecnt)))
	row "$2: added wall time a call" "$(added heaptrack $WALL) ns" "$(added dwell $WALL) ns" "a third"
	row "$2: added CPU time a call" "$(added heaptrack $CPU) ns" "$(added dwell $CPU) ns" "a third"
}

report() {
	case $1 in
	dwell) timed "report.$1" dwell print -heapstat -heap dwell.er ;;
	heaptrack) timed "report.$1" heaptrack_print --print-leaks 1 heaptrack.[zg]* ;;
	esac
}

work=idle command=(./heap_loop 1)
in_rotation record plain heaptrack dwell
heading 'Heap tracing' heaptrack
compare loop 'Loop, 15 to 20 frames' ./heap_loop 3000000
compare perl perl perl words.pl

work=large command=(./heap_loop $((events / 2)))
record heaptrack
record dwell
in_rotation report heaptrack dwell
row "Report on $events events" "$(calc %.2f "$(median report.heaptrack $WALL)") s" \
	"$(calc %.2f "$(median report.dwell $WALL)") s" faster
row "Its memory" "$(calc %.0f "$(median report.heaptrack $PEAK) / 1024") MB" \
	"$(calc %.0f "$(median report.dwell $PEAK) / 1024") MB" "under 500 MB"
