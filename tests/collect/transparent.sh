#!/bin/bash
# The program's streams, environment, descriptors, signals and exit status are its own.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_perf_events
build signals

echo input | dwell collect -O log sh -c 'cat; echo complaint >&2; exit 7' >out 2>err && status=0 || status=$?
[[ $status == 7 && $(<out) == input && $(<err) == complaint ]] || fail "status $status: $(cat out err)"
expect_text <(dwell print -header all test.1.er) 'Exit code: +7'

# shellcheck disable=SC2016 # for the inner shell
inspect=(sh -c 'env | grep -v ^_=; ls /proc/$$/fd; grep -E "^Sig(Blk|Ign)" /proc/self/status; ulimit -a; nice')
(
	trap '' USR2
	ulimit -S -n 500
	"${inspect[@]}" >alone
	dwell collect -O log "${inspect[@]}" >collected
)
diff alone collected

# shellcheck disable=SC2016
dwell collect -O log -o killed.er sh -c 'kill -ABRT $$' && status=0 || status=$?
[[ $status == 134 ]] || fail "status $status after SIGABRT"
dwell collect -o closed.er true <&- >&- 2>&-
expect_text <(dwell print -header all closed.er) 'State: +complete'

# A signal reaches the program once, whether it was sent to collect or to the whole job.
for prefix in '' -; do
	rm -f ready signalled
	setsid dwell collect -O log ./signals >counts &
	collect=$!
	end_with_test "-$collect"
	wait_until test -e ready
	kill -USR1 -- "$prefix$collect"
	wait_until test -e signalled
	sleep 0.2
	kill -TERM "$collect"
	wait "$collect"
	[[ $(said counts usr1) == 1 ]] || fail "$(said counts usr1) deliveries of kill $prefix$collect"
done
