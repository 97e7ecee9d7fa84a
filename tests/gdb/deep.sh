#!/bin/bash
# Under GDB, where Dwell cannot stop a thread, stacks far beyond perf's copy are still whole and
# never get a false root, however fast two callers take turns. GDB notices nothing.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
require_perf_events
[[ -r /proc/self/schedstat ]] || skip 'the kernel keeps no scheduler statistics'
build deep

# share EXPERIMENT REGEX: of the time under the leaves.
share() {
	echo "$(folded_sum "$1" "$2.*_leaf") / $(folded_sum "$1" _leaf)"
}

# record EXPERIMENT ARGUMENT...
record() {
	as_user dwell gdb -batch -ex 'handle all stop print' -ex 'collector engine perf' \
		-ex "collector store experiment $1" -ex 'collector enable' -ex run \
		--args ./deep "${@:2}" >out 2>&1
	expect_text out 'exited normally'
	dwell export folded --inlines off "$1" | grep _leaf >stacks
	expect_no_text stacks ';left;.*right_leaf|;right;.*left_leaf'
	! grep -vE -e '^(_start|<Tr|_*clone3?|<Truncated-stack>);' -e '^[^;]+;[^;]+;work;' stacks || fail 'a false root'
}

record frame.er frame 400
record recursion.er recursion 600
record hasty.er hasty 600
record threads.er recursion 200 4
record bottomless.er bottomless 200
expect_measured 'whole under a large frame' "$(share frame.er ';main;big_frame;')" 0.6 1
expect_measured 'whole under a recursion' "$(share recursion.er ';main;')" 0.6 1
expect_measured 'whole under hasty callers' "$(share hasty.er ';main;')" 0.6 1
expect_measured 'whole in threads' "$(share threads.er ';work;')" 0.3 1
expect_measured 'the share of left' "$(share recursion.er ';main;left;')" 0.3 0.97
expect_between 'cut at the limit' "$(share bottomless.er '^<Truncated-stack>;')" 1 1
