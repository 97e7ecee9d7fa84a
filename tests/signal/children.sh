#!/bin/bash
# Descendants are followed with their lineage, whether the runtime was preloaded or injected.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/signal/lib.sh
. "$DWELL_SOURCE/tests/signal/lib.sh"
build guest

check() {
	local lineage
	expect_spun children forked '^_start;.*'
	expect_spun children executed '^_start;.*'
	expect_measured 'forked in _f1' "$(inclusive children.er/_f1.er forked)" 1e8 3e8
	for lineage in _f2_x1 _f3_x1 _f4_x1_x1; do
		expect_measured "executed in $lineage" "$(inclusive "children.er/$lineage.er" executed)" 1e8 3e8
	done
}

record children
check

rm -r children.er
./guest children go >children.out &
end_with_test $!
target=$!
wait_until grep -q libc "/proc/$target/maps"
dwell collect --engine=signal -o children.er -P $target 2>err &
wait_until grep -q Creating err
touch go
wait $target
wait $!
check
