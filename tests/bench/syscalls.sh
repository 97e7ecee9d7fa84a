#!/bin/bash
# What tracing a system call with its stack costs, 15 frames deep, by each of the three means.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
require_program strace
build caller
build deny

declare -A CALLS=([strace]=1000 [ptrace]=50000 [tracepoints]=200000 [gdb]=10000)

# A run without calls is taken off, which leaves out the start and the end.
run() {
	local means=${1%_empty} count=0
	[[ $1 != "$means" ]] || count=${CALLS[$means]}
	rm -rf "$1.er"
	case $means in
	strace) timed "$1" strace -f -k -o /dev/null ./caller loop "$count" ;;
	ptrace) timed "$1" ./deny perf dwell collect --syscalls on -o "$1.er" ./caller loop "$count" ;;
	tracepoints) timed "$1" dwell collect --syscalls on -o "$1.er" ./caller loop "$count" ;;
	gdb) timed "$1" ./deny perf dwell gdb -batch -ex 'collector systrace on' -ex 'collector enable' \
		-ex run --args ./caller loop "$count" ;;
	esac
}

# cost MEANS COLUMN
cost() {
	paired "$1" "$1_empty" "$2" "(it - base) * 1e6 / ${CALLS[$1]}" | with_spread %.1f
}

means=(strace ptrace)
! dwell gdb-tracepoints 2>/dev/null || means+=(tracepoints)
! command -v gdb >/dev/null || means+=(gdb)
in_rotation run "${means[@]}" "${means[@]/%/_empty}"

heading 'Microseconds for a system call with its stack' 'strace -k'
row 'ptrace, wall' "$(cost strace "$WALL")" "$(cost ptrace "$WALL")" 'a twentieth'
row 'ptrace, CPU with the agent' "$(cost strace "$CPU")" "$(cost ptrace "$CPU")" 'a twentieth'
if [[ -e tracepoints.er ]]; then
	row 'tracepoints, wall' '' "$(cost tracepoints "$WALL")"
	row 'tracepoints, CPU with the agent' '' "$(cost tracepoints "$CPU")"
	row 'tracepoints, calls counted' '' \
		"$(folded_sum tracepoints.er getppid syscalls)" "${CALLS[tracepoints]}"
	row 'tracepoints, calls with their callers' '' "$(inclusive tracepoints.er ask_parent syscalls)"
fi
[[ ! -e gdb.times ]] || row "GDB's catch syscall, wall" '' "$(cost gdb "$WALL")"
