#!/bin/bash
# Counters are switched, changed, paused and resumed, in a running process and under GDB.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_perf_events
build pages

# turn N SUBCOMMAND...: steer the target while it waits, and let it fault 20 times.
turn() {
	wait_until test -e "done$1"
	dwell ctl "$target" "${@:2}"
	touch "go$1"
}

./pages turns >out &
target=$!
end_with_test $target
wait_until test -e done1
dwell collect -o live.er -P $target 2>log &
collector=$!
wait_until grep -qs Creating log
expect_error "counter 'nonesuch'" dwell ctl $target hwprofile counter nonesuch
turn 1 hwprofile counter page-faults 1
turn 2 pause
wait_until test -e done3
dwell ctl $target hwprofile addcounter minor-faults,1
turn 3 resume
turn 4 hwprofile off
turn 5 hwprofile on
wait $collector
expect_between 'first counter' "$(folded_sum live.er ';few;touch$' page-faults)" 40 40
expect_between 'added counter' "$(folded_sum live.er ';few;touch$' minor-faults)" 20 20
dwell print -functions live.er >report
expect_text report 'the counters cover different times'

dwell collect -y USR1 -h page-faults,1 -o paused.er true
expect_between 'started paused' "$(total paused.er page-faults)" 0 0

require_program gdb
dwell gdb -batch -ex 'collector hwprofile list' -ex 'collector hwprofile counter nonesuch' \
	-ex 'collector hwprofile counter +page-faults,1' -ex 'collector store experiment gdb.er' \
	-ex 'collector enable' -ex 'break few' -ex 'run turns' -ex continue -ex 'collector hwprofile off' \
	-ex continue -ex 'collector hwprofile on' -ex 'collector show hwprofile' -ex delete -ex continue \
	./pages >out 2>&1
expect_text out 'Software counters'
expect_text out "counter 'nonesuch': no counter"
expect_text out '^collector hwprofile counter \+page-faults,1$'
expect_between 'under GDB' "$(folded_sum gdb.er ';few;touch$' page-faults)" 60 60
