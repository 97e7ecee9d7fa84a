#!/bin/bash
# The time and memory of reports: against perf report, and on very large generated experiments.
# SAMPLES and EVENTS make it smaller.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"

SAMPLES=${SAMPLES:-200000} EVENTS=${EVENTS:-10000000}
STACKS=$((EVENTS / 20))
make -s -C "$DWELL_BUILD" tests/print/generate >/dev/null

seconds() {
	calc '%.3f s' "$(median "$1" "$WALL")"
}

mebibytes() {
	calc '%.0f MiB' "$(median "$1" "$PEAK") / 1024"
}

# Samples come every 100 us, so that recording does not take minutes. The work goes on until
# its CPU time, in ticks of 10 ms, is enough for them, however busy the machine is.
against_perf() {
	local work=(bash -c "until read -ra stat </proc/self/stat
		((stat[15] + stat[16] >= $((SAMPLES / 100)))); do sqlite3 :memory: <query.sql; done") name
	local -A counts

	if ! command -v sqlite3 >/dev/null || ! perf record -q -e task-clock -o perf.data true 2>/dev/null; then
		echo 'No comparison with perf report: it needs sqlite3, and perf with leave to record'
		return
	fi
	timed record "${PERF_RECORD[@]}" -c 100000 -- "${work[@]}"
	timed record dwell collect -p 100u -o real.er "${work[@]}"
	counts[perf]=$(perf report -i perf.data --stats | awk '/SAMPLE events/ && !seen++ { print $3 }')
	counts[dwell]=$(dwell print -limit 1 -functions real.er 2>/dev/null | awk '/^Quality/ { print $2 }')
	timed perf perf report -i perf.data --stdio
	timed flat perf report -i perf.data --stdio --children -g none --sort symbol
	for ((name = 0; name < ROUNDS; name++)); do
		timed dwell dwell print -functions real.er
	done
	rm perf.data*
	heading 'The function report on sqlite3'
	row Samples "${counts[perf]}" "${counts[dwell]}"
	against_form perf 'perf report --stdio' 'at least 100'
	against_form flat 'perf report --children -g none'
}

# against_form NAME TITLE [GOAL], with the counts of samples that the caller has.
against_form() {
	row "$2" "$(seconds "$1")" "$(seconds dwell)"
	row '  Times faster, for each sample' '' "$(calc %.0f "$(median "$1" "$WALL") / ${counts[perf]} \
		/ ($(median dwell "$WALL") / ${counts[dwell]})")" "${3:-}"
	row '  Peak memory' "$(mebibytes "$1")" "$(mebibytes dwell)"
}

declare -A filters=(
	[stack]='FNAME("f1.") SOME IN USTACK'
	[state]='MSTATE == user'
	[thread]='THRID == 1'
	[time]="TSTAMP >= $((EVENTS * 500000))"
)

# A new filter costs what it adds to a run that has printed the first report.
report() {
	case $1 in
	first) timed "$1" dwell print -functions large.er ;;
	tenfold) timed "$1" dwell print -functions tenfold.er ;;
	tenfold_time) timed "$1" dwell print -functions -filters "${filters[time]} * 10" -functions tenfold.er ;;
	*) timed "$1" dwell print -functions -filters "${filters[$1]}" -functions large.er ;;
	esac
}

against_perf
printf 'thread 1 0\nrandom %d %d\n' "$EVENTS" "$STACKS" | "$DWELL_BUILD/tests/print/generate" large.er
printf 'thread 1 0\nrandom %d %d\n' $((EVENTS * 10)) "$STACKS" | "$DWELL_BUILD/tests/print/generate" tenfold.er
in_rotation report first "${!filters[@]}" tenfold tenfold_time

heading "$EVENTS events with $STACKS stacks" 'Peak memory'
row 'The first report' "$(mebibytes first)" "$(seconds first)" '1 s, 300 MB'
for name in stack state thread time; do
	row "A new filter by $name" "$(mebibytes "$name")" \
		"$(paired "$name" first "$WALL" 'it - base' | with_spread %.3f) s" '0.5 s, 300 MB'
done
row 'Ten times the events: the first report' "$(mebibytes tenfold)" \
	"$(ratio_with_spread tenfold first "$WALL")" 'at most x10'
row '  which takes' '' "$(seconds tenfold)" '2 s, 500 MB for 100 million'
row 'The same with a filter by time' "$(mebibytes tenfold_time)" \
	"$(ratio_with_spread tenfold_time time "$WALL")" 'at most x10'
