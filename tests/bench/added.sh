# Sourced by the benchmarks that compare the cost of one traced call with gprofng's.
# shellcheck shell=bash
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
require_program gprofng

# run_contender TOOL-COUNT
run_contender() {
	local tool=()
	rm -rf run.er
	case $1 in
	dwell-*) tool=(dwell collect -p off "$option" on -o run.er) ;;
	gprofng-*) tool=(gprofng collect app -p off "$option" on -o run.er) ;;
	esac
	timed "$1" "${tool[@]}" "${program[@]}" "${1#*-}"
}

# per_call TOOL COLUMN: in nanoseconds.
per_call() {
	calc %f "$(paired "$1-$count" "$1-1" "$2" 'it - base' | middle) * 1e9 / $count"
}

added() {
	calc '%.1f ns' "$(per_call "$1" "$2") - $(per_call plain "$2")"
}

# compare_added_cost WHAT GOAL OPTION COUNT PROGRAM...: the program takes the count last.
compare_added_cost() {
	option=$3 count=$4 program=("${@:5}")
	in_rotation run_contender {plain,gprofng,dwell}-{1,"$count"}
	heading "Added to $1" gprofng
	row 'wall time' "$(added gprofng $WALL)" "$(added dwell $WALL)" "$2"
	row 'CPU time, with the agent' "$(added gprofng $CPU)" "$(added dwell $CPU)" "$2"
}
