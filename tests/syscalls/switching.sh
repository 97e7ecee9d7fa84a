#!/bin/bash
# Tracing is switched on, paused, resumed and switched off in a process that was attached to.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/syscalls/lib.sh
. "$DWELL_SOURCE/tests/syscalls/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_attach

phase() {
	touch "go$1"
	wait_until test -e "done$1"
}

is_answering() {
	dwell ctl "$1" status &>/dev/null
}

for denied in nothing perf; do
	rm -f go? done?
	./caller phases &
	target=$!
	end_with_test $target
	wait_until test -e done0
	./deny $denied dwell collect -o $denied.er -P $target &
	agent=$!
	end_with_test $agent
	wait_until is_answering $target
	dwell ctl $target systrace on
	phase 1
	dwell ctl $target pause
	phase 2
	dwell ctl $target resume
	phase 3
	dwell ctl $target systrace off
	touch go4
	wait $target
	wait $agent
	expect_calls $denied.er 400 'SYSCALL == getppid' ';phases;ask_parent;'
	expect_calls $denied.er 0 'SYSCALL == exit_group'
done

# Stops lengthen the calls that other kinds time.
./deny perf dwell collect --syscalls on -i on -o timed.er true
dwell print -ioactivity timed.er >report 2>&1
expect_text report 'I/O and lock times too high'
dwell print -functions perf.er >report 2>&1
expect_no_text report 'too high, by'
