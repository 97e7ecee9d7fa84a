#!/bin/bash
# The analyzer follows and steers a recording, and with -P makes one that ends with it.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"
require_perf_events

build observed
./observed &
target=$!
end_with_test $target
wait_until test -e started

is_complete() {
	dwell print -header "$1" >header 2>&1 && grep -Eq 'State: +complete' header
}

open_view functions -P $target -S off -A off -o live.er
see '^ Recording '
see ' early$'
keys / early Enter
see '^>.* early$'
touch next
see ' late$'
see '^>.* early$'

keys R
see 'A sample point was recorded'
keys p
see '^ Paused '
dwell ctl live.er status >state
expect_text state paused
dwell ctl live.er print limit 30 -functions >report
expect_text report ' late$'
dwell ctl live.er resume
see '^ Recording '
keys b
see 'collector view in GDB'
keys q
see 'status 0, modes kept'
see 'Recorded live.er'
is_complete live.er || fail "$(cat header)"
dwell print -sample_detail live.er >samples
expect_text samples 'manual'

# A viewer that is killed, and a terminal that goes away.
open_terminal "sh -c 'echo \$\$ >viewer; exec dwell view -P $target -A off -o killed.er'"
see '^ Recording '
kill -KILL "$(cat viewer)"
wait_until is_complete killed.er
open_view functions -P $target -A off -o lost.er
see '^ Recording '
open_terminal true
wait_until is_complete lost.er

expect_error '^dwell collect: .*live.er' dwell view -P $target -o live.er
expect_error '^dwell collect: -p: ' dwell view -P $target -p never
dwell view -P $target -p never 2>messages || echo "status $?" >messages
expect_text messages '^status 2$'
dwell view -P $target -A off -t 0.1 -o unseen.er >report 2>messages
expect_text report '<Total>'
expect_no_text report 'still recording'

open_view functions -P $target -A off -o last.er
see '^ Recording '
touch end
see '^ Ended '
see 'has ended: the process exited'
keys p
see 'nothing is being recorded'
status=0
wait $target || status=$?
((status == 7)) || fail "the target ended with $status"
