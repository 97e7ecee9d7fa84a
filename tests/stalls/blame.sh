#!/bin/bash
# On real samples, a pointer chase, an unpredictable branch and a division loop are each blamed
# rightly, with simulated misses and without.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_program valgrind
require_program nm
build stalls

dwell collect -p 0.25 -o timed.er ./stalls 2000000 >out
dwell collect -c on --simulate all -o simulated.er ./stalls 2000000 >out
dwell collect -c on -o plain.er ./stalls 2000000 >out

# expect_blame COUNTS FUNCTION CAUSE LABEL: that cause and culprit have most of its stalls.
expect_blame() {
	local address share
	address=$(printf '0x%x' "0x$(nm stalls | awk -v name="$4" '$3 == name { print $1 }')")
	dwell print -printmode '|' -within "stalls:$2" -topstalls timed.er "$1" 2>notes | tr -d '"' | tee report
	share=$(awk -F '|' -v cause="$3" -v address="$address" '
		NR > 1 { all += $1; if ($7 == cause && $14 == address) blamed += $1 }
		END { print all ? 100 * blamed / all : 0 }' report)
	expect_measured "the share of $3 at $4 in $2, by $1" "$share" 55 100.1
}

for counts in simulated.er plain.er; do
	expect_blame $counts chase dcache the_load
	expect_blame $counts toss branch the_branch
	expect_blame $counts divide divide the_division
done
expect_text notes '^Cycles are CPU time at [0-9.]+ GHz, measured as recording began'
expect_measured 'the clock rate' "$(awk '/^Cycles are CPU/ { print $6 }' notes)" 0.3 8
expect_no_text notes 'different arguments'
