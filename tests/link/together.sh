#!/bin/bash
# All kinds are recorded at once, on one timeline, and each task picks its own.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/link/lib.sh
. "$DWELL_SOURCE/tests/link/lib.sh"

for engine in $(engines); do
	all=$engine.er
	dwell collect --engine="$engine" -H on -s 1000 -i on --fpe on --syscalls on --faults on \
		--addrspace on -A off -o "$all" ./linked mixed 2>err || fail "$(cat err)"
	expect_lots "$all" one=100
	expect_between waits "$(inclusive "$all" waits syncn)" 1 1
	expect_between writes "$(inclusive "$all" writes iowritecnt)" 50 50
	expect_between calls "$(folded_sum "$all" ';writes;[^;]*write$' syscalls)" 50 50
	expect_between faults "$(inclusive "$all" touches faults)" 64 100
	expect_between exceptions "$(inclusive "$all" divides fpe)" 7 7
	expect_measured spins "$(inclusive "$all" spins)" 5e7 2e8
done

for pair in leaks:heapalloccnt locks:syncn io:iowritecnt fpe:fpe syscalls:syscalls; do
	task=${pair%:*}
	dwell collect --task "$task" -A off -o "$task.er" ./linked mixed 2>err || fail "$(cat err)"
	(($(total "$task.er" "${pair#*:}") > 0)) || fail "no ${pair#*:} in $task"
done
expect_error heapalloccnt dwell export folded -m heapalloccnt io.er
