#!/bin/bash
# What OpenMP profiling adds to a program of short parallel regions, beside plain clock profiling.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
dwell collect -n --openmp on true >refusal 2>&1 || skip "$(cat refusal)"
clang -O2 -g -fopenmp -o team "$DWELL_SOURCE/tests/openmp/team.c" || skip 'clang has no OpenMP'
count=30000

run_contender() {
	rm -rf run.er
	case $1 in
	plain) timed plain ./team brief $count ;;
	clock) timed clock dwell collect -A off -o run.er ./team brief $count ;;
	openmp) timed openmp dwell collect -A off --openmp on -o run.er ./team brief $count ;;
	esac
}

in_rotation run_contender plain clock openmp
heading "Regions of $(calc %.0f "$(median plain $WALL) * 1e6 / $count") us in two threads" 'the clock alone'
row 'wall time' "$(ratio_with_spread clock plain $WALL)" "$(ratio_with_spread openmp plain $WALL)"
