#!/bin/bash
# A traced call has its true stack, whatever shape that has and whichever came before it.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/trace/lib.sh
. "$DWELL_SOURCE/tests/trace/lib.sh"

main='^_start;[^;]*;[^;]*;main'
for flags in -fomit-frame-pointer '-O0 -no-pie -fno-pie'; do
	rm -rf all.er
	# shellcheck disable=SC2086 # several flags
	build traced_stacks $flags
	trace all -p off ./traced_stacks
	for path in 'left;shared' 'right;shared' 'detour;stretched;shared' 'stretched;shared' aligned \
		without_tables; do
		expect_calls all 100 "$main;$path;leaf;malloc\$"
	done
	expect_calls all 200 "$main;interrupted;.*;handler;leaf;malloc\$"
	expect_calls all 100 '^[^<;]*;coroutine;leaf;malloc$'
	expect_calls all 100 '^<Truncated-stack>;lying;leaf;malloc$'
	expect_calls all 1 "$main;(recurse;)+leaf;malloc\$"
	expect_calls all 1 '^<Truncated-stack>;(recurse;)+leaf;malloc$'
	dwell export folded --inlines off -m heapalloccnt all.er | awk -F ';recurse' 'NF > 1 { print NF - 1 }' |
		sort | diff - <(printf '%s\n' 3001 4094)
done

trace short -p off --stack-depth 3 ./traced_stacks
expect_calls short 400 '^<Truncated-stack>;shared;leaf;malloc$'
trace flat -p off --stack-depth 1 ./traced_stacks
expect_calls flat 1002 '^malloc$'
