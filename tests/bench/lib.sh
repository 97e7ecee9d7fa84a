# Sourced by every benchmark. Contenders run in turn, round after round, and a ratio is the median
# of the rounds' ratios, so that a machine that changes speed treats them alike.
# shellcheck shell=bash
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"

ROUNDS=${ROUNDS:-7}
# shellcheck disable=SC2034 # the columns that `measure` writes
WALL=1 CPU=2 PEAK=3
cp "$DWELL_SOURCE"/tests/bench/{query.sql,compile.cc} .
build measure

# timed NAME COMMAND...: add one round to NAME.times.
timed() {
	local name=$1
	shift
	./measure "$name.times" "$@" >"$name.log" 2>&1 || fail "$*: $(tail -n 5 "$name.log")"
}

# in_rotation FUNCTION NAME...: call FUNCTION NAME for each, every round, with another going first.
in_rotation() {
	local run=$1 names=("${@:2}") round turn
	for ((round = 0; round < ROUNDS; round++)); do
		for turn in "${!names[@]}"; do
			"$run" "${names[(round + turn) % ${#names[@]}]}"
		done
	done
}

middle() {
	sort -g | awk '{ value[NR] = $1 } END { print (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2 }'
}

# median NAME COLUMN
median() {
	cut -d ' ' -f "$2" "$1.times" | middle
}

# paired NAME BASE COLUMN EXPRESSION: for each round, an awk expression of `it` and `base`.
paired() {
	paste -d ' ' "$1.times" "$2.times" |
		awk -v n="$3" "{ it = \$n; base = \$(n + NF / 2); print ($4) }"
}

# ratio NAME BASE COLUMN
ratio() {
	paired "$@" 'it / base' | middle
}

# with_spread FORMAT < VALUES: the median, then the least and the greatest if there are several.
with_spread() {
	local values
	mapfile -t values < <(sort -g)
	calc "$1" "$(printf '%s\n' "${values[@]}" | middle)"
	((${#values[@]} == 1)) || printf ' (%s..%s)' "$(calc "$1" "${values[0]}")" "$(calc "$1" "${values[-1]}")"
}

# ratio_with_spread NAME BASE COLUMN
ratio_with_spread() {
	printf x
	paired "$@" 'it / base' | with_spread %.3f
}

# calc FORMAT EXPRESSION
calc() {
	awk "BEGIN { printf \"$1\", ($2) }"
}

heading() {
	printf '\n%-48s %22s %22s   %s\n' "$1" "${2:-perf}" Dwell Goal
}

# row WHAT PEER DWELL [GOAL]
row() {
	printf '  %-46s %22s %22s   %s\n' "$1" "$2" "$3" "${4:-}"
}

# shellcheck disable=SC2034 # for the benchmarks
PERF_RECORD=(perf record -q --no-buildid-cache -e task-clock -c 1000000 --call-graph dwarf -o perf.data)

# The share of samples, in percent, whose stacks reach the outermost frame.
complete_stacks() {
	calc %.2f "100 * (1 - $(quality "$1" 'Truncated stacks') / $(quality "$1" 'Clock samples'))"
}

# perf often stops just short of _start, so reaching main counts for it.
perf_complete_stacks() {
	perf script -i perf.data --no-inline --max-stack 4096 -F ip,sym 2>/dev/null | awk -v RS= '
		{ all++ } / (_start|main|__libc_start_[a-z_]*|_*clone3?|start_thread|_dl_start)(\n|$|@)/ { whole++ }
		END { printf "%.2f", 100 * whole / all }'
}
