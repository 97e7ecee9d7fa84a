#!/bin/bash
# A lock with known waits ranks above a hot one, under its name, with the thread and stack that held it.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build waits

for engine in $(engines); do
	dwell collect --engine="$engine" -s on -o "$engine.er" ./waits held >said
	waited=$(said said waited)
	expect_between 'waits' "$(inclusive "$engine.er" consume syncn)" 30 30
	expect_between 'time waited' "$(inclusive "$engine.er" consume sync)" 290e6 "$waited * 1.03"
	expect_between 'waiting caused' "$(inclusive "$engine.er" refill synccaused)" 290e6 "$waited * 1.03"
	expect_measured 'waiting for the hot lock' "$(inclusive "$engine.er" hammer sync)" 0 300e6

	dwell print -locks "$engine.er" >report
	grep -A 1 '<Total contention>' report >top
	expect_text top ' 30 .* mutex +queues\[2\]\.lock$'
	grep -A 1 '<Total idle waits>' report >top
	expect_text top ' join +<threads>$'
	grep -A 8 '^queues\[2\]\.lock' report >top
	expect_text top '^  Held by thread [0-9]+ \(waits\), Wait Time = .*, Releases = 30:$'
	expect_text top '^    refill, line [0-9]+ in "waits.c"'
done

# Without DWARF a symbol is left, and without that the load object.
for strip in '--strip-debug queues\+0x128' '--strip-all waits\+0x[0-9a-f]+'; do
	strip "${strip% *}" waits
	rm -rf stripped.er
	dwell collect -p off -s on -o stripped.er ./waits held >said
	dwell print -lock_list stripped.er >report
	expect_text report " 30 .* ${strip#* }\$"
done

dwell print -lock_list -filters 'STYPE == join' -lock_list ptrace.er signal.er >report
expect_text report 'queues\[2\]\.lock \(experiment 2, pid [0-9]+\)$'
expect_between 'rows of the lock, without and with a filter' "$(grep -c 'queues' report)" 2 2
