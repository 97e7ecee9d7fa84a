#!/bin/bash
# Actual deadlocks are reported while they last, and explained when we come too late to trace them.
# shellcheck source=tests/deadlock/lib.sh
. "$DWELL_SOURCE/tests/deadlock/lib.sh"

# traced NAME CYCLES SCRIPT...: each script is a thread, and they run together.
traced() {
	dwell collect -A off -r deadlock -o "$1.er" ./deadlocks together "${@:3}" >"$1.out" 2>"$1.log" &
	local collect=$!
	end_with_test $collect
	wait_until grep -qs pid "$1.out"
	end_with_test "$(said "$1.out" pid)"
	wait_until grep -q '^Data from .*still recording' "$1.log"
	expect_cycles "$1.er" "${2//A/actual}"
	kill "$(said "$1.out" pid)"
	wait $collect || true
}

traced two 'A:a>b A:b>a' '+a || >b' '+b || >a'
expect_text two.log 'warning: deadlock in process [0-9]+: 2 threads wait for each other'
expect_text two.log '^    take_early, line'
expect_text two.log '^    take_late, line'
expect_text two.log '1 actual deadlock, 0 potential'
expect_no_text two.log 'cannot be known'
traced upgrade 'A:x>x' 'rx wx'
traced readers 'A:a>x A:x>a' 'rx || >a' '+a || wx'
traced behind_writer 'A:>z A:z>z' 'rz || qz rz' '|| wz'
expect_text behind_writer.log 'is first in line for z'
traced inheritance 'A:inherits>inherits_too A:inherits_too>inherits' '+p || >q' '+q || >p'

# late NAME CYCLES SCRIPT...: collect ends by itself, and has loaded nothing.
late() {
	hang "${@:3}"
	timeout 60 dwell collect -A off -P "$target" -r deadlock -o "$1.er" 2>"$1.log"
	expect_cycles "$1.er" "${2//A/actual}"
	expect_no_text "/proc/$target/maps" dwell-runtime
	kill "$target"
}

late self 'A:a>a' '+a >a'
expect_text self.log 'Thread 1 holds a .*; the stack cannot be known'
expect_text self.log '^    take_late, line'
expect_text self.log 'nothing is loaded into it'
late mixed 'A:robust>x A:x>y A:y>robust' '+o || wx' 'wx || ry' 'wy || >o'
late join 'A:>a A:a>thread 2' '+a || j1' '|| >a'
late condition 'A:a>b A:b>a' '+a +b Ca' '|| +a s. >b'
late unknown_readers 'suspected:>x' 'rx wx'
expect_text unknown_readers.log 'Readers hold it; who they are, and their stacks, cannot be known'
late ended 'suspected:>a' 'j1 >a' '+a'

# A child that inherits a locked mutex, with nothing loaded into either process.
dwell collect -A off -r hang -o fork.er ./deadlocks in-turn '+a' 'fa' 2>fork.log &
end_with_test $!
wait_until grep -q '^Data from' fork.log
child=$(sed -n 's/.*suspected deadlock in process \([0-9]*\):.*/\1/p' fork.log)
end_with_test "$child"
expect_no_text "/proc/$child/maps" dwell-runtime
expect_text fork.log 'has ended or stayed behind at a fork'
kill "$child"
wait $!

# A process that runs when we come is traced from then on. It took `gate` before.
./deadlocks together '+g || g. +a >b -b -a -g +c || >k' '|| +g +b >a -a -b -g +k || >c' >running.out &
target=$!
end_with_test $target
disown
has_threads() {
	grep -q '^Threads:.2$' /proc/$target/status
}
wait_until has_threads
dwell collect -A off -P $target -r deadlock -o running.er 2>running.log &
collect=$!
end_with_test $collect
wait_until dwell ctl $target status >answer 2>&1
touch go
wait_until grep -q '^Data from' running.log
dwell ctl $target disable >answer
wait $collect
expect_cycles running.er 'actual:c>checked actual:checked>c'
