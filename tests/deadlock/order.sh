#!/bin/bash
# Potential deadlocks are found in programs that never hang, and safe orders raise no alarm.
# shellcheck source=tests/deadlock/lib.sh
. "$DWELL_SOURCE/tests/deadlock/lib.sh"

# verdict NAME CYCLES SCRIPT...: each script is a thread, and they run one after the other.
verdict() {
	dwell collect -A off -r deadlock -o "$1.er" ./deadlocks in-turn "${@:3}" 2>"$1.log"
	expect_cycles "$1.er" "${2//P/potential}"
}
ab='+a >b -b -a' ba='+b >a -a -b'

verdict two 'P:a>b P:b>a' "$ab" "$ba" "$ab"
verdict three 'P:a>b P:b>c P:c>a' "$ab" '+b >c -c -b' '+c >a -a -c'
verdict reseated 'P:a>b P:b>a' "$ab $ba" "$ab"
verdict held_by_try 'P:a>b P:b>a' '?a >b -b -a' "$ba"
verdict condition 'P:a>b P:b>a' '+a >b ca -b -a' "$ab"
verdict rwlocks 'P:x>y P:y>x' 'rx wy uy ux' 'ry wx ux uy'
verdict read_gate 'P:a>b P:b>a' "rx $ab ux" "rx $ba ux"
verdict one_gate 'P:a>b P:b>a' "+g $ab -g" "$ba"
verdict recursive 'P:a>nested P:nested>a' '+n +n -n >a -a -n' '+a >n -n -a'
verdict c11 'P:a>standard P:standard>a' 'm+ >a -a m-' '+a m+ m- -a'
verdict then_destroyed 'P:a>b P:b>a' "$ab" "$ba da db"

verdict gate '' "+g $ab -g" "+g $ba -g"
verdict write_gate '' "wx $ab ux" "rx $ba ux"
verdict tries '' "$ab" '+b ?a -a -b' '+b ta -a -b'
verdict alone '' "$ab $ba"
verdict too_few_threads '' "$ab +b >c -c -b" '+c >a -a -c'
verdict readers '' 'rx ry uy ux' 'ry rx ux uy'
verdict hand_over_hand '' '+a >b -a >c -b -c' '+c -c +a -a'
verdict destroyed '' "$ab da" "$ba"
verdict destroyed_robust '' '+o >b -b -o do' '+b >o -o -b'
verdict constructed '' "$ab 0a" "$ba"
verdict destroyed_between '' "$ab" '+b >c -c -b db' '+c >a -a -c'
verdict relocks '' '+n >a +n -n -a -n +k !k -k' '+n >a -a -n'
verdict semaphore '' '+a >b -b' '-a' "$ba"
expect_text gate.log '0 actual deadlocks, 0 potential deadlocks'

# Beside lock tracing, which has the same wrappers; and only at a wish with the clock.
dwell collect -A off -s all -r deadlock -o dine.er ./deadlocks dine 2>log
expect_text log 'no clock profile.*, 36 waits, 0 actual deadlocks, 1 potential deadlock\.'
expect_between 'philosophers' "$(total dine.er deadlocks)" 12 12
cycles dine.er >found
expect_text found 'forks\[11\].lock>forks\[0\].lock'
dwell collect -n -p on -r deadlock true 2>log
expect_text log '^collector profile on'
expect_error 'invalid tha setting' dwell collect -r sometimes true

# One mistake is not reported for each pair of accounts.
dwell collect -A off -r deadlock -o careless.er ./deadlocks careless 2>log
expect_text log ', 10 potential deadlocks'
dwell collect -A off -r deadlock -o orderly.er ./deadlocks orderly 4 20000 2>log
expect_text log ', 0 actual deadlocks, 0 potential deadlocks'

dwell print -ddetail 1 two.er >report
grep -E '^  Thread|take_' report | sed -E 's/ \(.*\)//; s/, line.*//' | tr -s ' \n' ' ' >found
expect_text found 'Thread 2 held a: take_early Thread 2 wanted b: take_late'
expect_text found 'Thread 3 held b: take_early Thread 3 wanted a: take_late'
dwell print -dsummary all two.er | cmp - report
expect_between 'requests' "$(inclusive two.er take_late deadlocks)" 2 2
expect_error 'there is no deadlock 2' dwell print -ddetail 2 two.er
dwell print -ddetail all condition.er >report
expect_text report '^    wait_briefly, line'
dwell print -printmode json -deadlocks rwlocks.er >report
expect_text report '"held_mode": ?"rdlock"'

# A filter leaves a deadlock whole or not at all, and with its number.
dwell print -filters 'THRID == 4' -ddetail all two.er three.er >report
expect_text report '^Deadlock #2 \(potential\) on .*, Threads = 3'
expect_no_text report '#1'
