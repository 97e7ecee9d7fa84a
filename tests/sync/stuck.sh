#!/bin/bash
# A deadlock shows while it lasts and after recording ends, when tracing began in a running process.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build waits

./waits stuck >said &
end_with_test $!
wait_until grep -q pid said
target=$(said said pid)
dwell collect -P "$target" -p off -o stuck.er 2>messages &
collect=$!
end_with_test $collect
wait_until dwell ctl "$target" status >answer 2>&1
dwell ctl "$target" synctrace on

# The waits begin in a pause, and count from its end.
dwell ctl "$target" pause
touch go
both_are_blocked() {
	(($(cat /proc/"$target"/task/*/stat | grep -c ") S ") == 2))
}
wait_until both_are_blocked
dwell ctl "$target" resume

shows_both() {
	dwell print -locks stuck.er >report 2>&1 && (($(grep -c 'Still awaited' report) == 2))
}
check() {
	wait_until shows_both
	expect_text report 'Still awaited by thread 1 \(waits\) and held by thread 2 \(waits\)'
	expect_text report 'Still awaited by thread 2 \(waits\) and held by thread 1 \(waits\)'
	expect_text report '^    take_second_first, line'
	expect_text report ' mutex +first$'
	dwell print -duration stuck.er >report 2>&1
	expect_text report '^ *2 100.00 .*<Total> for Sync Wait Time'
	expect_between 'waits' "$(total stuck.er syncn 2>/dev/null)" 2 2
}
check

# The time of a pause is no part of a wait.
dwell ctl "$target" pause
before=$(total stuck.er sync 2>/dev/null)
dwell ctl "$target" sample record
dwell ctl "$target" disable
wait $collect
check
expect_between 'time waited' "$(total stuck.er sync)" "$before" "$before"
