#!/bin/bash
# Stacks far beyond perf's copy are whole or marked as truncated, and never get a false root.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build deep

# share EXPERIMENT REGEX: of the time under the leaves.
share() {
	echo "$(folded_sum "$1" "$2.*_leaf") / $(folded_sum "$1" _leaf)"
}

for engine in $(engines); do
	echo "== $engine"
	for shape in frame recursion bottomless; do
		as_user dwell collect --engine "$engine" -o "$engine-$shape.er" ./deep $shape 600
		dwell export folded --inlines off "$engine-$shape.er" | grep _leaf >stacks
		expect_no_text stacks ';left;.*right_leaf|;right;.*left_leaf'
		! grep -vE '^(_start|<Truncated-stack>);' stacks || fail 'a false root'
	done
	expect_measured 'whole under a large frame' "$(share "$engine-frame.er" ';main;big_frame;')" 0.8 1
	expect_measured 'whole under a recursion' "$(share "$engine-recursion.er" ';main;')" 0.8 1
	expect_measured 'the share of left' "$(share "$engine-recursion.er" ';main;left;')" 0.4 0.95
	expect_between 'cut at the limit' "$(share "$engine-bottomless.er" '^<Truncated-stack>;')" 1 1
done
