#!/bin/bash
# What deadlock detection adds to two nested locks, beside a build with ThreadSanitizer.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
build deadlocks -fsanitize=thread || skip 'the compiler has no ThreadSanitizer'
mv deadlocks sanitized
build deadlocks
count=5000000

run_contender() {
	rm -rf run.er
	case $1 in
	plain) timed plain ./deadlocks orderly 1 $count ;;
	tsan) timed tsan ./sanitized orderly 1 $count ;;
	dwell) timed dwell dwell collect -A off -r deadlock -o run.er ./deadlocks orderly 1 $count ;;
	esac
}

added() {
	calc '%.1f ns' "$(paired "$1" plain "$2" 'it - base' | middle) * 1e9 / (2 * $count)"
}

in_rotation run_contender plain tsan dwell
heading 'Added to a lock and unlock, nested in pairs' ThreadSanitizer
row 'wall time' "$(added tsan $WALL)" "$(added dwell $WALL)"
row 'CPU time, with the agent' "$(added tsan $CPU)" "$(added dwell $CPU)"
