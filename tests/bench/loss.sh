#!/bin/bash
# Samples lost by an ordinary user with every core busy. With no locked memory of their own, each
# profiler has the kernel's allowance of 512 KiB of ring for each CPU.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
require_program perf
require_perf_events
build tree
ulimit -l 0

heading 'Samples lost with 512 KiB of ring per CPU'
for per_core in 1 4; do
	command=(./tree $((2000 / per_core)) $((per_core * $(nproc))))
	rm -rf run.er perf.data
	as_user dwell collect --engine perf -o run.er "${command[@]}" 2>dwell.log || fail "$(<dwell.log)"
	# An ordinary user may sample only user mode.
	as_user perf record -e task-clock:u "${PERF_OPTIONS[@]}" -m 512K "${command[@]}" 2>perf.log ||
		fail "$(<perf.log)"
	lost=$(quality run.er 'Lost events')
	perf_loss=$(perf script -f -i perf.data -G -F tid --show-lost-events 2>/dev/null | awk '
		/PERF_RECORD_LOST/ { lost += $NF; next } { kept++ }
		END { printf "%.3f", 100 * lost / (lost + kept) }')
	row "$per_core busy thread(s) per core" "$perf_loss%" \
		"$(calc %.3f "100 * $lost / ($lost + $(quality run.er 'Clock samples'))")%" '0.1%'
done
