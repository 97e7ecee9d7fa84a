#!/bin/bash
# Injection for tracing neither deadlocks with malloc and dlopen, nor damages registers or calls.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/link/lib.sh
. "$DWELL_SOURCE/tests/link/lib.sh"
build injectee

# try ENGINE MODE ROUND: on a starved machine it may give up, but never does harm.
try() {
	local experiment=$1.$2.$3.er
	rm -f ready
	./injectee "$2" >ready &
	target=$!
	end_with_test $target
	wait_until test -s ready
	dwell collect --engine="$1" -H on -s on -i on -A off -o "$experiment" -P $target -t 0.05 2>err ||
		grep -q 'no thread came to a safe point' err || fail "$*: $(cat err)"
	expect_text "/proc/$target/status" '^TracerPid:\s0$'
	kill -TERM $target
	wait $target || fail "the target was harmed: $*"
}

for engine in $(engines); do
	for round in 1 2 3; do
		try "$engine" churn $round
	done
	for mode in registers epoll sleep; do
		try "$engine" $mode 1
	done
done

compgen -G '*.churn.*.er' >/dev/null || fail 'it never got into a busy target'

start_cued
kill -STOP "$target"
wait_until grep -q '^State:.T' "/proc/$target/status"
for engine in $(engines); do
	expect_error 'it is stopped' dwell collect --engine="$engine" -H on -o "stopped.$engine.er" -P "$target" -t 0.1
	wait_until grep -q '^State:.T' "/proc/$target/status"
done
kill -CONT "$target"
touch go.{1..5}
wait "$target"
