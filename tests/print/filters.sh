#!/bin/bash
# Filters keep exactly the events that they describe, and bad ones are refused with the place.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

# Each event has a bit of its own in the total.
generate a.er <<-'END'
	thread 1 0
	user 1 main,parse_a,memcpy
	user 2 main,parse_b,parse_a
	thread 2 1
	system 4 main,solve,memcpy
	user 8 main,solve,solve,step(int)
	thread 3 1
	sleep 16 main
	future
END

# keeps MILLISECONDS FILTER
keeps() {
	local got
	got=$(rows -metrics e.total -filters "$2" -limit 1 -functions a.er | awk '{ print $1 * 1000 }')
	[[ $got == "$1" ]] || fail "'$2' keeps $got ms, not $1"
}

keeps 31 '1 + 2 * 3 == 7 && 1 << 2 + 1 == 8 && (1 | 2 ^ 3 & 2) == 1 && 10 - 3 - 2 == 5'
keeps 31 '010 == 8 && 0x1f == 31 && -7 / 2 == -3 && -7 % 2 == -1 && ~0 == -1 && !FALSE'
keeps 31 '(-9223372036854775807 - THRID / THRID) / -1 < 0 && THRID << 64 == 0'
keeps 3 'thrid == 1 || THRID == 2 && false'
keeps 19 'THRID == 1 ? 1 : THRID == 2 ? 0 : 1'
keeps 28 '(THRID IN (2,3)) && CPUID == 1 && PID == 4242 && EXPID == 1'
keeps 12 'LWPID == 102'
keeps 16 'MSTATE == sleep'
keeps 24 'EVT_TIME >= 8000000'
keeps 12 'NTICK IN (4, 8)'
keeps 31 'PHYSPC == -1'
keeps 31 'WEIGHT == -1'
keeps 12 '(1, 2) IN (THRID, CPUID)'
keeps 19 '(0, 3) SOME IN (THRID, CPUID)'
keeps 12 '(2, 1) ORDERED IN (0, THRID, CPUID)'
keeps 0 '(1, 2) ORDERED IN (THRID, CPUID)'
keeps 3 'FNAME("parse_.*") SOME IN USTACK'
keeps 2 'FNAME("parse_.*") IN STACK'
keeps 12 'FNAME("solve") IN USTACK'
keeps 5 'LEAF IN FNAME("memcpy")'
keeps 8 'LEAF IN FNAME("step(int)")'
keeps 4 '(FNAME("memcpy"), FNAME("solve")) IN USTACK'
keeps 4 '(FNAME("main"), FNAME("solve"), FNAME("memcpy")) ORDERED IN USTACK'
keeps 0 '(FNAME("main"), FNAME("memcpy")) ORDERED IN USTACK'
keeps 18 'USTACK IN FNAME("main|parse.*")'
keeps 0 'ONAME("libnone.*") SOME IN USTACK' 2>warning
grep -q 'matches the whole name of no load object' warning || fail 'no warning'
keeps 28 'CPUID && 1 / CPUID'
keeps 0 'FNAME("parse") SOME IN USTACK' 2>warning
grep -q 'matches the whole name of no function' warning || fail 'no warning'
expect_output rows -metrics e.letters:e.weight -filters 'weight > 10' -limit 1 -functions a.er <<<'2 50 <Total>'

# refuses MESSAGE FILTER
refuses() {
	! dwell print -filters "$2" -functions a.er >out 2>err || fail "'${2:0:60}' is accepted"
	grep -qF -- "$1" err || fail "'${2:0:60}' gives: $(cat err)"
}

refuses "column 7, at '= 1': expected an operator; equality is written ==" 'THRID = 1'
refuses 'column 7, at the end: expected an operator or )' '(THRID'
refuses 'no keyword or label THREAD' 'THREAD == 1'
refuses 'not an integer' 'TSTAMP > 1.5'
refuses 'does not fit' '99999999999999999999'
refuses "column 7, at '/ 0': division by zero" 'THRID / 0'
refuses "column 3, at '% CPUID': division by zero for an event" '1 % CPUID'
refuses 'functions are not numbers' 'FNAME("main")'
refuses 'a list goes only with IN' '(1, 2) + 1'
refuses 'bad regular expression' 'LEAF IN FNAME("[")'
refuses 'over the limit' 'LEAF IN FNAME("a{999}{999}{999}")'
refuses 'DNAME needs memory address data' 'DNAME("x") SOME IN DOBJ'
refuses 'hsize needs heap tracing data' 'hsize > 64'
refuses 'nested deeper than the limit' "$(printf '(%.0s' {1..5000})"
refuses 'limit of 8192 operations' "$(printf 'PID+%.0s' {1..9000})1"

# A filter shows in each report until it is lifted, and survives a change of experiments.
cp -r a.er b.er
cat >script <<-'END'
	metrics e.total
	filters FNAME("solve") SOME IN USTACK
	add_exp b.er
	limit 1
	functions
	filters "THRID == 3"
	calltree
	filters 1
	functions
END
dwell print -script script a.er >report
expect_output grep -oE '^0\.[0-9]+|filtered by.*' report <<-'END'
	0.024
	filtered by FNAME("solve") SOME IN USTACK
	0.032
	filtered by THRID == 3
	0.062
END
dwell print -printmode json -filters 'THRID == 3' -functions a.er 2>/dev/null >report
grep -q '"alert":"filtered by THRID == 3"' report || fail 'JSON hides the filter'
expect_output dwell export folded --filter 'MSTATE == system' a.er <<<'main;solve;memcpy 4000000'
dwell print -describe a.er >report
grep -q '^WEIGHT .*Weight, in bytes' report || fail 'describe lacks a field'
