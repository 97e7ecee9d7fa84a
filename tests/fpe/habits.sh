#!/bin/bash
# Whatever a program does to SIGFPE and its floating-point environment, it sees what it would untraced.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/fpe/lib.sh
. "$DWELL_SOURCE/tests/fpe/lib.sh"

ulimit -c 0
build fpe_habits -lm
for habit in blocking timer sent trapping resetting environment contexts linking children masking; do
	expect_same $habit '' ./fpe_habits $habit
	expect_divisions $habit
done
expect_count "what libm raised" "$(inclusive environment.er environment fpeinvalid)" 1
expect_no_text blocking.err 'may be short'
expect_text masking.err 'may be short'
dwell print -fpe masking.er >report
expect_text report 'may be short'

for habit in integers blocked_integers enabled; do
	expect_same $habit --engine=ptrace ./fpe_habits $habit
	expect_count "the count before $habit is fatal" "$(inclusive $habit.er counted fpe)" 1
done

DIVISIONS=25000 expect_same flood '-p off' ./fpe_habits flood
expect_divisions flood
expect_text flood.err 'has raised 20000 floating-point exceptions so far'
