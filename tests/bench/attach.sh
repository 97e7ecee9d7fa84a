#!/bin/bash
# Attaching and detaching, CYCLES times, to a target that starts and ends threads, counts queued
# signals and fails on any EINTR.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_attach
require_perf_events
build touchy
CYCLES=${CYCLES:-1000}
declare -A failed hung held lost harm milliseconds

for engine in perf ptrace; do
	start_target ./touchy
	failed[$engine]=0 hung[$engine]=0 held[$engine]=0
	start=$EPOCHREALTIME
	for ((cycle = 0; cycle < CYCLES; cycle++)); do
		status=0
		timeout -s KILL 20 dwell collect --engine $engine -A off -o run.er -P "$target" -t 0.01 2>log || status=$?
		((status == 0)) || cat log >&2
		((status != 137)) || hung[$engine]=$((hung[$engine] + 1))
		((status == 0 || status == 137)) || failed[$engine]=$((failed[$engine] + 1))
		is_free "$target" || held[$engine]=$((held[$engine] + 1))
		rm -rf run.er
	done
	milliseconds[$engine]=$(calc %.1f "($EPOCHREALTIME - $start) * 1000 / $CYCLES")
	touch stop
	wait "$target" || true
	lost[$engine]="$(($(said target.out sent) - $(said target.out received))) of $(said target.out sent)"
	harm[$engine]=$(grep -c Interrupted target.out || true)
done

printf '\n%-48s %22s %22s   %s\n' "$CYCLES attach and detach cycles, by engine" perf ptrace Goal
row 'refused' "${failed[perf]}" "${failed[ptrace]}" 0
row 'hung' "${hung[perf]}" "${hung[ptrace]}" 0
row 'left stopped or traced' "${held[perf]}" "${held[ptrace]}" 0
row 'signals lost' "${lost[perf]}" "${lost[ptrace]}" 0
row 'calls that failed with EINTR' "${harm[perf]}" "${harm[ptrace]}" 0
row 'milliseconds a cycle, 10 of them recording' "${milliseconds[perf]}" "${milliseconds[ptrace]}"
