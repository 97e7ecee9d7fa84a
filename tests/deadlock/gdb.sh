#!/bin/bash
# In GDB a deadlock is told of while `run` hangs, and `collector deadlocks` needs no experiment.
# shellcheck source=tests/deadlock/lib.sh
. "$DWELL_SOURCE/tests/deadlock/lib.sh"
require_program "${DWELL_TEST_GDB:-gdb}"
export DWELL_GDB=${DWELL_TEST_GDB:-gdb} TMPDIR=$scratch/tmp
mkdir tmp

hang '+a || >b' '+b || >a'
timeout 100 dwell gdb -nx -batch -ex 'collector deadlocks' -ex "attach $target" \
	-ex 'collector deadlocks' -ex 'collector tha deadlock' -ex 'collector enable' \
	-ex 'collector disable' >late 2>&1
expect_text late 'there is no process to look at'
expect_text late '^Deadlock #1 \(actual\) on a and b'
expect_text late 'Thread 2 holds b .*; the stack cannot be known'
expect_text late '^    take_late, line'
expect_text late 'Recorded test.1.er: .* 1 actual deadlock'
expect_no_text "/proc/$target/maps" dwell-runtime
[[ -z $(ls tmp) ]] || fail "left behind: $(ls tmp)"

timeout 100 dwell gdb -nx -batch -ex 'break run_together' -ex run -ex 'collector deadlocks' \
	-ex 'collector tha deadlock' -ex 'collector enable' -ex continue \
	-ex 'echo interrupted\n' -ex 'collector deadlocks' \
	--args ./deadlocks together '+c >g -g -c || +a || >b' '|| +g >c -c -g +b || >a' >live 2>&1 &
gdb=$!
end_with_test $gdb
wait_until grep -q 'holds b .*:$' live
kill -INT "$(said live pid)"
wait $gdb
expect_text live '^No threads of process [0-9]+ wait for each other'
expect_text live 'warning: collector: deadlock in process'
sed -n '/^interrupted/,$p' live >asked
expect_text asked '^Deadlocks: 1 actual, 1 potential'
expect_text asked '^    take_early, line'
