#!/bin/bash
# GDB steps over traced exceptions in silence, and still stops for breakpoints and integer division.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/fpe/lib.sh
. "$DWELL_SOURCE/tests/fpe/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"

build fpe_steps -O0
debug ./fpe_steps <<-'END'
	handle SIGFPE nopass
	tbreak divide
	run
	collector enable
	collector fpetrace on
	next
	step
	finish
	break *at_trap
	continue
	next
	delete
	finish
	advance 23
	collector fpetrace off
	info breakpoints
	info signals SIGFPE
	show displaced-stepping
	p $mxcsr
	continue
END
expect_text out 'sink = zero / zero; /\* second'
expect_text out '^11.*__asm__'
expect_text out 'divide\(\); /\* again'
expect_text out '^Breakpoint [0-9]+, .*divide'
expect_text out '^15.\}'
expect_no_text out 'Catchpoint [0-9]+ \(signal SIGFPE\), |received signal|fpe_trap'
expect_text out '^No breakpoints'
expect_text out '^SIGFPE +Yes.Yes.No'
expect_text out 'IM DM ZM OM UM PM'
expect_text out 'result -nan'
expect_text out 'displaced stepping.* is auto'
expect_count "the total while stepping" "$(total test.1.er fpe)" 9

DWELL_GDB=${DWELL_TEST_GDB_MINIMAL:-$DWELL_GDB} debug ./fpe_steps <<-'END'
	collector fpetrace on
	collector enable
	run fatal
	continue
END
expect_count "the stops" "$(grep -c '^Catchpoint .*, ' out)" 1
expect_text out 'integer_sink /= integer_zero'
expect_text out 'terminated with signal SIGFPE'
expect_count "the total of a run" "$(total test.2.er fpe)" 9
