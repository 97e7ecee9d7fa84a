#!/bin/bash
# What clock profiling at 1 ms costs and gives, beside perf record --call-graph dwarf.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
require_program perf
require_perf_events
build tree

compare() {
	local title=$1 round samples perf_samples
	shift
	rm -f ./*.times
	for ((round = 0; round < ROUNDS; round++)); do
		rm -rf run.er perf.data
		timed alone "$@"
		timed dwell dwell collect -o run.er "$@"
		timed perf "${PERF_RECORD[@]}" "$@"
	done
	samples=$(quality run.er 'Clock samples')
	perf_samples=$(perf script -i perf.data -G -F tid 2>/dev/null | wc -l)

	heading "$title, $(calc %.1f "$(median alone "$WALL")") s alone"
	row 'wall time' "x$(calc %.3f "$(ratio perf alone "$WALL")")" \
		"x$(calc %.3f "$(ratio dwell alone "$WALL")")" 'x1.03'
	row 'CPU time with the profiler' "x$(calc %.3f "$(ratio perf alone "$CPU")")" \
		"x$(calc %.3f "$(ratio dwell alone "$CPU")")" 'x1.05'
	row 'stacks that reach the outermost frame' "$(perf_complete_stacks)%" \
		"$(complete_stacks run.er)%" '99.9%'
	row 'bytes per sample, without archives' "$(($(stat -c %s perf.data) / perf_samples))" \
		"$(calc %.1f "$(find run.er -name data -exec cat {} + | wc -c) / $samples")" '24 on sqlite3'
	row "sampled CPU time against the kernel's" '' \
		"$(calc %.1f "100 * $(quality run.er 'Sampled CPU time') / $(quality run.er 'CPU time by the kernel')")%" \
		'98% to 102%'
}

compare 'Synthetic 50/30/20' ./tree 2000
compare sqlite3 sqlite3 :memory: '.read query.sql' '.open :memory:' '.read query.sql'
compare g++ g++ -O2 -c compile.cc -o compile.o
