#!/bin/bash
# Kernel frames sit above the user stack, are switched on and off, and leave no address behind.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_perf_events
build entropy

as_user dwell doctor >checkup
if grep -Eq 'kernel frames +no' checkup; then
	expect_error 'cannot record kernel frames: .*\(.*\)' as_user dwell collect --kernel -o no.er touch ran
	[[ ! -e no.er && ! -e ran ]] || fail 'a refusal left something behind'
fi
dwell doctor >checkup
grep -Eq 'kernel frames +yes' checkup || skip 'this user may not profile the kernel'
expect_error 'only the perf engine' dwell collect --kernel --engine ptrace true

# The shell's child is an experiment of its own, whose kernel functions are the founder's.
dwell collect --kernel -o k.er sh -c './entropy 100; exec ./entropy 100'
kernel=$(folded_sum k.er ';main;draw;[^;]*read[^;]*(;[^;]+_\[k\])+$')
expect_measured 'time with kernel frames' "$kernel" 120e6 "$(total k.er kcpu)"
expect_between kcpu "$(total k.er kcpu)" "$(total k.er system)" "$(total k.er system)"
dwell export folded k.er >stacks
expect_no_text stacks '_\[k\];[^;]*[^]]( [0-9]+$|;)'
dwell print -functions -objects k.er >report 2>errors
expect_text report 'Kernel CPU'
expect_text report '<\[kernel\]>'
expect_no_text report '_\[k\]'
expect_between 'rows of a function that both have' "$(grep -cE ' vfs_read( |$)' report)" 1 1
expect_no_text errors .
dwell export flamegraph k.er >flame.svg
expect_text flame.svg "fill='#[7-9a].[a-c].f.'"
dwell export raw k.er >records
expect_no_text records 'ffff[89a-f][0-9a-f]{11}|1844674[0-9]{13}'
leaf=$(awk '/_\[k\] / { sub(/_\[k\] .*/, ""); sub(/.*;/, ""); print; exit }' stacks)
expect_error 'instructions of the kernel are not recorded' dwell print -disasm "$leaf" 1 k.er

./entropy 60 turns &
target=$!
end_with_test $target
wait_until test -e done1
dwell collect -o turns.er -P $target 2>log &
collector=$!
wait_until grep -qs Creating log
touch go1
for turn in 2:on 3:off; do
	wait_until test -e "done${turn%:*}"
	dwell ctl $target kernel "${turn#*:}"
	touch "go${turn%:*}"
done
wait $collector
dwell export folded turns.er >stacks
expect_text stacks ';second;draw;.*_\[k\]'
expect_text stacks ';third;draw;'
expect_no_text stacks ';(first|third);draw;.*_\[k\]'

require_program gdb
dwell gdb -batch -ex 'break draw' -ex 'run 60' -ex 'collector kernel on' -ex 'collector during draw' \
	-ex 'collector store experiment gdb.er' -ex 'collector enable' -ex continue ./entropy >out 2>&1
dwell export folded gdb.er >stacks
expect_text stacks ';main;draw;.*_\[k\]'
