#!/bin/bash
# What recording only beneath a recursive function costs, from the command to the experiment.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
build fib

contend() {
	rm -rf run.er
	case $1 in
	alone) timed alone ./fib 45 ;;
	all) timed all dwell collect -o run.er ./fib 45 ;;
	during) timed during dwell collect -o run.er --during fib ./fib 45 ;;
	esac
}

in_rotation contend alone all during
heading 'Elapsed time of a recursive fib' ' '
row 'recording everything' '' "$(ratio_with_spread all alone $WALL)"
row 'recording during fib' '' "$(ratio_with_spread during alone $WALL)" x1.05
