#!/bin/bash
# Every call is counted once, with its result and stack: by tracepoints and by ptrace, with each engine.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/syscalls/lib.sh
. "$DWELL_SOURCE/tests/syscalls/lib.sh"

expect_family() {
	expect_known "$1"
	expect_calls "$1" 20 'SYSCALL == getppid' ';main;descend;'
	expect_calls "$1" 3 'SYSCALL == kill'
	expect_calls "$1" 1 'SYSCALL == execve && SYSSTATUS == ok'
	expect_calls "$1" 3 'SYSCALL == exit_group && SYSSTATUS == unfinished'
	expect_calls "$1" 0 TRUE 'dwell|<Unattributed>|<Truncated'
}

for engine in $(engines); do
	as_user dwell collect --engine="$engine" --syscalls on -o "$engine.er" ./caller known
	expect_family "$engine.er"
	has_tracepoints || continue
	dwell collect --engine="$engine" --syscalls on -o "points_$engine.er" ./caller known
	expect_means "points_$engine.er" tracepoints
	expect_family "points_$engine.er"
done

build caller -static
./deny perf dwell collect -p off --syscalls on -o static.er ./caller known 2>said
expect_text said 'traced with ptrace, which adds'
expect_family static.er
expect_calls static.er 1 'EVT_TIME > 25000000' ';nap;'
