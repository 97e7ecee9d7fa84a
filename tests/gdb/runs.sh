#!/bin/bash
# Enabled before `run`, each run gets its own experiment, from its first instruction.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
require_perf_events

debug ./debuggee <<'END'
collector enable
run
start
tbreak second
continue
starti
continue
collector report 2
collector disable
run
show exec-wrapper
END
expect_phases test.1.er before_main first second third
expect_phases test.2.er before_main first
expect_phases test.3.er before_main first second third
expect_closed test.2.er
[[ ! -e test.4.er ]] || fail 'a run was recorded after disable'
expect_text out 'wrapper for running programs is ""'
expect_text out '<Total>'
[[ $(grep -cE '[0-9] +(before_main|first|second|third)$' out) == 2 ]] || fail "report: $(cat out)"

# Without a shell there is no wrapper, and `break main` must still stop.
debug ./debuggee <<'END'
collector store experiment bare.1.er
collector enable
set startup-with-shell off
break main
run
continue
END
expect_text out '^Breakpoint 1, main'
expect_near third "$(inclusive bare.1.er third)" 60e6 50

# A name that is taken stops the run, with and without a wrapper of the user's.
mkdir taken.er
for wrapper in 'unset exec-wrapper' 'set exec-wrapper env'; do
	expect_error 'taken.er' dwell gdb -batch -ex "$wrapper" \
		-ex 'collector store experiment taken.er' -ex 'collector enable' -ex 'run inspect' ./debuggee
	expect_no_text error.out '^has '
done
rmdir taken.er
