#!/bin/bash
# The vDSO, signal frames, calls that never return, and code without .eh_frame, on every engine.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build awkward
build shares -fno-asynchronous-unwind-tables
mv shares with_debug_frame
build shares -fno-asynchronous-unwind-tables -g0 -fno-omit-frame-pointer
mv shares with_frame_pointers

# expect_time EXPERIMENT REGEX: about 100 ms has such a stack.
expect_time() {
	expect_near "the time in $2" "$(folded_sum "$1" "$2")" 100e6 35
}

for engine in $(engines); do
	echo "== $engine"
	as_user dwell collect --engine "$engine" -o "$engine.er" ./awkward
	expect_time "$engine.er" '^_start;.*;main;ask_the_time'
	expect_time "$engine.er" '^_start;.*;main;on_same_stack;faults_at_once;[^;]+;handler'
	expect_time "$engine.er" '^_start;.*;main;ends_in_a_call;never_returns'
	# The interrupted stack may be out of reach, but then it is marked as cut.
	expect_time "$engine.er" '^(_start;.*;main;on_other_stack;|<Truncated-stack>;)(faults_at_once;)?[^;]+;handler'
	expect_between 'time in the neighbour' "$(inclusive "$engine.er" neighbour)" 0 0
	compgen -G "$engine.er/archives/vdso_*" >/dev/null || fail 'the vDSO was not kept'

	for program in with_debug_frame with_frame_pointers; do
		as_user dwell collect --engine "$engine" -o "$engine-$program.er" ./$program 200 >/dev/null
		expect_time "$engine-$program.er" '^_start;.*;main;work;fifty'
	done
	expect_measured 'guesses with tables' "$(quality "$engine-with_debug_frame.er" 'Stacks with a guess')" 0 1
	expect_measured 'guesses without' "$(quality "$engine-with_frame_pointers.er" 'Stacks with a guess')" 20 1000
done
