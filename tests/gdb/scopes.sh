#!/bin/bash
# `during`, `between`, `finish` and `next` record only their part, and leave GDB's own ways alone.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"

build stretches -O0
mkdir tmp
export TMPDIR=$PWD/tmp

# session COMMAND...: errors do not end it.
session() {
	local command arguments=()
	for command; do
		arguments+=(-ex "$command")
	done
	dwell gdb -batch "${arguments[@]}" ./stretches >out 2>&1 || true
}

# expect_times EXPERIMENT INSIDE AFTER_INNER OUTSIDE: how often each phase was recorded.
expect_times() {
	local experiment=$1 phase
	for phase in inside after_inner outside; do
		shift
		expect_measured "$phase in $experiment" "$(inclusive "$experiment" $phase)" "$1 * 18e6" "$1 * 45e6 + 6e6"
	done
}

# part NAME: the output from `echo NAME` to the next such mark.
part() {
	sed -n "/^@$1\$/,/^@/p" out >"$1"
}

session 'collector between begin end' 'collector between end nowhere' 'collector between nowhere end' \
	'collector between "a|touch hit" end' 'collector show between' 'collector iotrace on' 'collector enable' \
	'break stretches.c:50' run delete 'echo @step\n' next 'echo @end\n' continue 'collector status' \
	run 'collector between off' 'echo @off\n' 'info breakpoints'
expect_text out 'Function "nowhere" not defined'
expect_text out '^collector between begin and end$'
[[ ! -e hit ]] || fail 'a location reached the shell'
part step
expect_text step '^51\s+outside'
part off
expect_text off 'No breakpoints'
expect_times test.1.er 2 1 0
expect_times test.2.er 2 1 0
dwell print -functions test.1.er >report
expect_text report 'recorded only between begin and end'

rm -r test.?.er
session 'collector finish' 'collector during nets' 'break stretches.c:50' run 'collector finish' \
	'echo @line\n' 'collector next' 'echo @state\n' 'collector status' \
	'collector enable' 'collector next' 'collector pause' 'break inside' 'echo @cut\n' 'collector next' \
	'echo @frame\n' 'collector finish' 'echo @paused\n' 'collector status' 'collector disable' \
	'tbreak 54' continue 'echo @sleep\n' 'collector next' 'echo @signal\n' 'collector next' \
	'handle SIGUSR1 nopass' 'frame function leave' 'echo @exit\n' 'collector finish' 'echo @\n'
expect_text out 'the program is not being run'
expect_text out "no function 'nets' .*did you mean 'nest'"
expect_text out 'not meaningful in the outermost frame'
for name in line state cut frame paused sleep signal exit; do
	part $name
done
expect_text line ' after_inner$'
expect_no_text line ' outside$'
expect_text state 'No experiment is open'
expect_text state 'will not be recorded'
expect_text cut 'Profile of the line, up to the breakpoint'
expect_text frame ' inside$'
expect_no_text frame ' outside$'
expect_text paused 'test.1.er is paused'
expect_text sleep 'nanosleep'
expect_text signal 'cut short by a signal'
expect_text exit 'up to the end of the program'
expect_text exit ' last$'
[[ -z $(compgen -G 'tmp/dwell-??????/stretch.er') ]] || fail 'a temporary experiment was left'

rm -r test.?.er
session 'break main' run 'collector enable' 'collector during nonsense' 'collector during nest' \
	'collector show during' continue
expect_text out "no function 'nonsense' is in the program or its libraries"
expect_text out '^collector during nest$'
expect_times test.1.er 2 1 0
