#!/bin/bash
# What Java frames add to a JVM that makes garbage and compiles all the time.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
dwell collect -n -j on true >refusal 2>&1 || skip "$(cat refusal)"
require_program javac
javac -d . "$DWELL_SOURCE/tests/java/demo/Churn.java"

run_contender() {
	rm -rf run.er
	case $1 in
	plain) timed plain java demo.Churn 40 ;;
	clock) timed clock dwell collect -A off -o run.er java demo.Churn 40 ;;
	java) timed java dwell collect -A off -j on -o run.er java demo.Churn 40 ;;
	esac
}

in_rotation run_contender plain clock java
heading 'A JVM with three busy threads' 'the clock alone'
row 'wall time' "$(ratio_with_spread clock plain $WALL)" "$(ratio_with_spread java plain $WALL)"
