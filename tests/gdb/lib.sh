# Sourced by the GDB tests, after tests/lib.sh. Builds ./debuggee.
# shellcheck shell=bash

export DWELL_GDB=${DWELL_TEST_GDB:-gdb} SHELL=/bin/sh
require_program "$DWELL_GDB"
build debuggee

# debug [GDB ARGUMENT...] <SCRIPT: run the script, which must succeed. The output is in ./out.
debug() {
	cat >script.gdb
	dwell gdb -batch "$@" -x script.gdb </dev/null >out 2>&1 || fail "GDB failed:"$'\n'"$(cat out)"
}

# expect_phases EXPERIMENT PHASE...: of debuggee's phases it holds these, whole, and no other.
expect_phases() {
	local experiment=$1 phase time
	shift
	for phase in before_main first second third; do
		time=$(inclusive "$experiment" $phase)
		if [[ " $* " == *" $phase "* ]]; then
			expect_measured "$phase in $experiment" "$time" 30e6 90e6
		else
			# A tick may land while the kernel handles the breakpoint at its entry.
			expect_measured "$phase in $experiment" "$time" 0 8e6
		fi
	done
}

# expect_closed_header FILE: the output of `dwell print -header` describes a finished experiment.
expect_closed_header() {
	expect_text "$1" 'State: +complete'
}

expect_closed() {
	dwell print -header "$1" >header
	expect_closed_header header
}

# expect_whole EXPERIMENT FUNCTION...: it holds the 60 ms of each.
expect_whole() {
	local experiment=$1 function
	shift
	for function; do
		expect_measured "$function in $experiment" "$(inclusive "$experiment" "$function")" 30e6 90e6
	done
}
