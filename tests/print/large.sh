#!/bin/bash
# Events in many chunks, which are decoded ahead and skipped by time, come exactly once and in order.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

# Twelve chunks of 10 s, from threads 1 and 2 by turns, and then a sleep of 50 s.
for ((i = 0; i < 12; i++)); do
	printf 'thread %d %d\nrandom 10000 50\nflush\n' $((i % 2 + 1)) $((i % 3))
done >script
printf 'thread 3 0\nsleep 50000 main\n' >>script
generate a.er <script

# keeps SECONDS FILTER
keeps() {
	local got
	got=$(rows -metrics e.total -filters "$2" -limit 1 -functions a.er | awk '{ print $1 + 0 }')
	[[ $got == "$1" ]] || fail "'$2' keeps $got s, not $1"
}

s='* 1000000000'
keeps 60 'THRID == 2'
keeps 40 'CPUID == 1'
keeps 120 'EVT_TIME == 1000000'
keeps 135 "TSTAMP >= 35 $s"
keeps 140 "30 $s <= TSTAMP"
keeps 35 "TSTAMP < 35 $s"
keeps 35 "35 $s > TSTAMP"
keeps 35 "!(TSTAMP >= 35 $s)"
keeps 10 "TSTAMP >= 130 $s && TSTAMP < 140 $s"
keeps 25 "TSTAMP >= 75 $s && THRID == 2"
keeps 70 "TSTAMP >= 160 $s || THRID == 1"
keeps 145 "TSTAMP >= 160 $s || TSTAMP >= 25 $s"

if dwell print -filters "1 / (THRID - 1) && TSTAMP >= 160 $s" -functions a.er >out 2>err; then
	fail 'a division by zero in early events went unnoticed'
fi
grep -q 'division by zero' err || fail "$(cat err)"

dwell export raw a.er | awk -F '\t' '$1 == "event" { print substr($3, 6) }' >event_times
sort -cnu event_times || fail 'events are out of order'
(($(wc -l <event_times) == 120001)) || fail "$(wc -l <event_times) events"
