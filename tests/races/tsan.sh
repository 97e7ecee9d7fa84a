#!/bin/bash
# A program that was built with ThreadSanitizer, by either compiler.
# shellcheck source=tests/races/lib.sh
. "$DWELL_SOURCE/tests/races/lib.sh"
build_sanitized by_gcc gcc || skip 'ThreadSanitizer does not work here'
check_detector by_gcc
expect_no_text log 'WARNING|=====|reported'
if build_sanitized by_clang clang; then
	check_detector by_clang
	dwell collect -r all ./by_clang clean >out 2>log
	expect_text log 'a sanitizer is linked into it'
fi

for engine in $(engines); do
	record "$engine.er" --engine "$engine" -p hi ./by_gcc global
	expect_text log 'data race in process [0-9]+, on counter'
	expect_races "$engine.er" 1
	expect_text list "counter +read +$(at peek)"
done

dwell print -filters 'RSIZE == 8 && RTYPE == read' -races by_gcc-two.er >list
expect_text list '^Data races: 1,'
expect_error 'there is no race 3' dwell print -rdetail 3 by_gcc-two.er

record script.er --detector tsan sh -c './by_gcc heap; true'
expect_races script.er 1
record none.er --detector tsan echo 'done'
expect_text log 'races were not looked for'
dwell print -races none.er >list
expect_text list 'no race detection data'

# Its other reports still reach the user, and both sorts of search go together.
build deadlocks -fsanitize=thread
dwell collect -r race ./deadlocks in-turn '+a >b -b -a' '+b >a -a -b' >out 2>log || true
expect_text log 'WARNING: ThreadSanitizer: lock-order-inversion'
dwell collect -r all -o all.er ./deadlocks in-turn '+a >b -b -a' '+b >a -a -b' >out 2>log || true
dwell print -races -deadlocks all.er >list 2>/dev/null
expect_text list '^Data races: 0,'
expect_text list '^Deadlocks: 0 actual, 1 potential'
