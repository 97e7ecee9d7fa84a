#!/bin/bash
# The cost of a traced floating-point exception, by who else sees the signal.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"

build fpe_habits -lm

# run_with WAY COUNT
run_with() {
	local name=$1.$2 program=(./fpe_habits flood)
	export DIVISIONS=$2
	rm -rf ./*.er
	case $1 in
	alone) timed "$name" dwell collect --fpe on -p off "${program[@]}" ;;
	ptrace) timed "$name" dwell collect --fpe on --engine=ptrace "${program[@]}" ;;
	gdb) timed "$name" dwell gdb -batch -ex 'collector fpetrace on' -ex 'collector enable' -ex run \
		--args "${program[@]}" ;;
	esac
}

heading 'Floating-point exceptions' ' '
for way in alone:500000 ptrace:50000 gdb:5000; do
	count=${way#*:} way=${way%:*}
	for ((round = 0; round < ROUNDS; round++)); do
		run_with "$way" 0
		run_with "$way" "$count"
	done
	row "microseconds each, $way" '' \
		"$(paired "$way.$count" "$way.0" $WALL "(it - base) * 1e6 / $count" | with_spread %.1f)"
done
