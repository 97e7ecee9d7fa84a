# Sourced by the tests of OpenMP. Builds ./team with GCC, and so for libgomp.
# shellcheck shell=bash source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_program gcc
dwell collect -n --openmp on true >refusal 2>&1 || skip "$(cat refusal)"
gcc -O2 -g -fopenmp -o team "$DWELL_SOURCE/tests/openmp/team.c"

# milliseconds EXPERIMENT REGEX METRIC
milliseconds() {
	echo $(($(folded_sum_inlined "$@") / 1000000))
}

# Bodies join their functions only where inlined functions are shown.
folded_sum_inlined() {
	dwell export folded -m "$3" "$1" | pattern=$2 awk '
		{ value = $NF; sub(/ [0-9]+$/, "") }
		$0 ~ ENVIRON["pattern"] { sum += value }
		END { printf "%.0f\n", sum }'
}
