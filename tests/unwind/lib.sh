# shellcheck shell=bash
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"

# step ARGS...: run the stepper and keep its counts. It fails on any false frame, and on any
# disagreement with libunwind that is of no known kind.
step() {
	local status=0
	ASAN_OPTIONS=detect_leaks=0 "$DWELL_BUILD/tests/unwind/stepper" "$@" >counts || status=$?
	cat counts
	((status != 77)) || skip "this machine denies ptrace"
	((status == 0)) || fail "status $status from stepping $*"
}

# count KIND WORD: a number from the last run.
count() {
	awk -v kind="$1" -v word="$2" '$1 == kind { for (i = 3; i <= NF; i += 2) if ($i == word) print $(i - 1) }' counts
}

# expect_complete KIND PERCENT
expect_complete() {
	expect_between "the percentage of complete $1 walks" \
		"100 * $(count "$1" complete) / $(count "$1" walks)" "$2" 100
}

# step_shapes FLAG...: build unwind_shapes so, and expect the true stack at every instruction.
step_shapes() {
	echo "== $*"
	build unwind_shapes "$@"
	step ./unwind_shapes
	expect_between "the number of steps" "$(count live walks)" 1000 1000000
	expect_complete live 100
	expect_complete blocked 90
	# A copy lacks the other stack of a signal handler, and the red zone.
	expect_complete copied 90
	# The known kinds must not excuse everything, but where libunwind finds no tables at all.
	[[ $* == -static || $* =~ lld|mold ]] || expect_complete libunwind 90
}
