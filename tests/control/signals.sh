#!/bin/bash
# -l and -y act once for each signal, whoever gets it, and kill nobody.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/control/lib.sh
. "$DWELL_SOURCE/tests/control/lib.sh"
require_perf_events

has_signal_points() {
	dwell ctl $job status >out
	(($(points run.er 'End.*signal') >= $1))
}

start setsid dwell collect -o run.er -l RTMIN+1 -y usr2 ./steered
order other
kill -USR2 "$target"
wait_until is_in_state $job recording
order work
kill -USR2 $job
wait_until is_in_state $job paused
order other
count=0
for receiver in "$target" "$job" "-$job"; do
	sleep 0.15
	kill -RTMIN+1 -- "$receiver"
	wait_until has_signal_points $((++count))
done
order pid
finish
expect_kept run.er kept_first
expect_between 'samples by signal' "$(points run.er 'End.*signal')" 3 3

start dwell collect -y USR1,r sh -c './steered; exit'
is_in_state $job recording
kill -USR1 "$target"
wait_until is_in_state $job paused
dwell ctl $job disable >out
kill -USR1 "$target" $job
order pid
finish

start ./steered
dwell collect -P "$target" -y RTMIN 2>attached.log 9>&- &
agent=$!
end_with_test $agent
wait_until grep -q Creating attached.log
expect_text attached.log "only to process $agent"
kill -RTMIN $agent
wait_until is_in_state $agent recording
finish
wait $agent

build steered -static "$DWELL_BUILD/libcollectorAPI.a"
start dwell collect -y 10 ./steered
expect_text messages "statically linked.*send them to process $job"
kill -USR1 "$target" $job
wait_until is_in_state $job recording
finish

expect_error 'must differ' dwell collect -l USR1 -y SIGUSR1 true
expect_error 'invalid signal' dwell collect -l 99 true
expect_error 'invalid signal' dwell collect -y USR1,x true
expect_error 'cannot control' dwell collect -l KILL true
