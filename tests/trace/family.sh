#!/bin/bash
# Forks among busy threads, and a thousand short threads, lose and repeat nothing.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/trace/lib.sh
. "$DWELL_SOURCE/tests/trace/lib.sh"

build traced_hazards
for engine in $(engines); do
	trace "forks-$engine" --engine="$engine" ./traced_hazards forks
	expect_exact "forks-$engine"
	expect_calls "forks-$engine" 20 '^_start;.*;start_children;in_child;malloc$'
	trace "threads-$engine" --engine="$engine" ./traced_hazards threads
	expect_exact "threads-$engine"
	expect_calls "threads-$engine" 1000 ';at_thread_end;counted;malloc$'
done
