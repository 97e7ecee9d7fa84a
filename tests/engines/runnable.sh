#!/bin/bash
# Threads that share one CPU wait for it, and a job-stopped one is kept apart.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build threads
build phases
cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)

is_stopped() {
	[[ $(cut -d ' ' -f 3 "/proc/$1/stat") == [Tt] ]]
}

for engine in $(engines); do
	echo "== $engine"
	dwell collect --engine "$engine" -o "$engine.er" taskset -c "$cpu" ./threads 3 200 >out
	expect_near 'CPU time' "$(inclusive "$engine.er" worker)" "$(said out worker)" 12
	expect_measured 'time waiting for the CPU' "$(inclusive "$engine.er" worker wait)" 0.8e9 60e9
	expect_measured 'sleep' "$(inclusive "$engine.er" worker sleep)" 0 0.05e9

	dwell collect --engine "$engine" -o "stop-$engine.er" ./phases 0.7 2>"$engine.err" &
	end_with_test $!
	wait_until grep -q Creating "$engine.err"
	target=$(sed -n 's/^Creating.*process \([0-9]*\).*/\1/p' "$engine.err")
	wait_until grep -q phases "/proc/$target/comm"
	sleep 0.2
	kill -STOP "$target"
	wait_until is_stopped "$target"
	sleep 0.5
	is_stopped "$target" || fail 'the target did not stay stopped'
	kill -CONT "$target"
	wait $!
	expect_measured 'stopped time' "$(inclusive "stop-$engine.er" main stop)" 0.45e9 5e9
	expect_near 'wall and stopped time' "$(total "stop-$engine.er" wall) + $(total "stop-$engine.er" stop)" \
		"$(quality "stop-$engine.er" Duration) * 1e9" 10
done
