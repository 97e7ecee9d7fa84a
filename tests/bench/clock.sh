#!/bin/bash
# What clock profiling at 1 ms costs and gives, beside perf record --call-graph dwarf.
#
# A ratio of two runs is only as good as the machine is steady, so the workload also runs twice
# alone. The figures "within one run" compare a profiler with its own target, and hold at any speed.
# They leave out the sampling interrupts, which the kernel charges to the target.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
require_program perf
require_perf_events
build tree
build bare_event

contend() {
	local profiler=()
	case $1 in
	dwell) rm -rf run.er && profiler=(dwell collect -o run.er) ;;
	bare) profiler=(./bare_event) ;;
	perf) rm -f perf.data && profiler=("${PERF_RECORD[@]}") ;;
	esac
	timed "$1" "${profiler[@]}" ./measure "$1-target.times" "${workload[@]}"
}

# beyond_target NAME COLUMN EXPRESSION FORMAT
beyond_target() {
	paired "$1" "$1-target" "$2" "$3" | with_spread "$4"
}

# both WHAT GOAL COMMAND ARGUMENT...: a row of COMMAND perf ARGUMENT... and the same for dwell.
both() {
	row "$1" "$("$3" perf "${@:4}")" "$("$3" dwell "${@:4}")" "$2"
}

compare() {
	local title=$1 workload=("${@:2}") samples perf_samples
	rm -f ./*.times
	in_rotation contend alone dwell bare again perf
	samples=$(quality run.er 'Clock samples')
	perf_samples=$(perf script -i perf.data -G -F tid 2>/dev/null | wc -l)

	heading "$title, $(calc %.1f "$(median alone "$WALL")") s alone"
	both 'wall time' x1.03 ratio_with_spread alone "$WALL"
	both 'CPU time with the profiler' x1.05 ratio_with_spread alone "$CPU"
	row 'wall time, with a bare perf_event as the peer' "$(ratio_with_spread bare alone "$WALL")" \
		"$(ratio_with_spread dwell bare "$WALL")" 'x1.01 of that'
	row "the same for the target alone" "$(ratio_with_spread bare-target alone-target "$WALL")" \
		"$(ratio_with_spread dwell-target bare-target "$WALL")" 'x1.01 of that'
	row 'noise: wall time of a second run alone' '' "$(ratio_with_spread again alone "$WALL")"
	both "within one run: own CPU, % of the target's" '' beyond_target "$CPU" '100 * (it - base) / base' %.2f
	both 'within one run: ms to start and finish' '' beyond_target "$WALL" '1000 * (it - base)' %.0f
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
