#!/bin/bash
# Page faults are switched on and off, paused and resumed, in a running process and under GDB.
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

for engine in perf ptrace; do
	rm -f done? go?
	./pages turns >out &
	target=$!
	end_with_test $target
	wait_until test -e done1
	dwell collect --engine $engine -o $engine.er -P $target 2>log &
	collector=$!
	wait_until grep -qs Creating log
	turn 1 faulttrace on
	turn 2 pause
	turn 3 resume
	turn 4 faulttrace off
	turn 5 faulttrace on
	wait $collector
	rm log
	expect_between "$engine: faults" "$(folded_sum $engine.er ';few;touch$' faults)" 40 40
done

require_program gdb
rm -f done? go?
touch go{1..5}
dwell gdb -batch -ex 'break few' -ex 'run turns' -ex 'collector store experiment gdb.er' \
	-ex 'collector enable' -ex 'collector faulttrace on' -ex 'collector addrspace on' -ex continue \
	-ex 'collector disable' ./pages >out 2>&1
expect_between 'under GDB' "$(folded_sum gdb.er ';touch$' faults)" 20 20
dwell print -addrspace gdb.er >report
expect_text report '0x200000000000 +80 +80 '

# An ordinary user's clock profile leaves locked memory for a kind that comes on later.
as_user dwell gdb -batch -ex 'break few' -ex 'run turns' -ex 'collector store experiment user.er' \
	-ex 'collector enable' -ex 'collector faulttrace on' -ex continue -ex 'collector disable' \
	./pages >out 2>&1
expect_between 'as an ordinary user' "$(folded_sum user.er ';touch$' faults)" 20 20
