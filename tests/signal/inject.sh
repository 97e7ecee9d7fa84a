#!/bin/bash
# Injection leaves registers, errno and system calls as they were, also if the agent dies midway.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/signal/lib.sh
. "$DWELL_SOURCE/tests/signal/lib.sh"
build injectee

start() {
	rm -f ready
	./injectee "$1" >ready &
	target=$!
	end_with_test $target
	wait_until test -s ready
}

expect_unharmed() {
	expect_text "/proc/$target/status" '^TracerPid:\s0$'
	kill -TERM $target
	wait $target || fail "the target was harmed: $1"
}

for mode in registers epoll sleep churn; do
	start $mode
	for round in 1 2; do
		dwell collect --engine=signal -o $mode.$round.er -P $target -t 0.4
	done
	if [[ $mode == registers ]]; then
		expect_measured 'the second time' "$(inclusive $mode.2.er holds_values)" 1 5e8
		wait_until has_let_go $target
	fi
	expect_unharmed $mode
done

# Killed the moment that it holds the target, or a little later.
for round in {1..12}; do
	start registers
	dwell collect --engine=signal -o "killed.$round.er" -P $target 2>/dev/null &
	until grep -q dwell-runtime "/proc/$target/maps" || [[ $(<"/proc/$target/status") != *$'TracerPid:\t0'* ]]; do :; done
	kill -KILL $!
	wait $! 2>/dev/null || true
	((round > 1)) || wait_until has_let_go $target
	sleep 0.05
	expect_unharmed "round $round"
done

start sleep
kill -STOP $target
wait_until grep -q '^State:.T' "/proc/$target/status"
expect_error 'it is stopped' dwell collect --engine=signal -o stopped.er -P $target -t 0.1
wait_until grep -q '^State:.T' "/proc/$target/status"
kill -CONT $target
expect_unharmed stopped
