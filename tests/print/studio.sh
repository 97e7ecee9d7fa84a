#!/bin/bash
# Studio's habits work: asking for a setting, and naming data that the experiment does not have.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

generate_example a.er

printf '%s\n' setpath 'addpath /my src' setpath pathmap 'pathmap /a /b' pathmap 'name short' name \
	inlines compare 'dthresh 5' sthresh filters sort printmode 'add_exp b.er' >asks
generate_example b.er
expect_output dwell print -script asks a.er <<-'END'
	Search path: $expts:.
	Search path: $expts:.:/my src
	There are no path maps
	Path map: "/a" to "/b"
	Names: short:nosoname
	Inlined functions: on
	Comparison: off
	Thresholds: 75% for source, 5% for disassembly
	current filter setting: "1"
	Current Sort Metric: Exclusive Total CPU Time ( e.%totalcpu )
	Print mode: text
END
expect_output dwell print -setpath -setpath b.er -setpath a.er <<-'END'
	Search path: $expts:.
	Search path: b.er
END

expect_output rows -metrics e.trap:e.user:i.sync -sort -e.heapleakbytes -limit 2 -functions a.er \
	2>warnings <<-'END'
		3.500 <Total>
		3.000 kernel
	END
expect_text warnings 'warning: .* no data for e.trap, i.sync; the other columns are shown'
expect_text warnings 'warning: .* no data for -e.heapleakbytes; the setting stays'
expect_output rows -metrics e.sync:name -limit 1 -functions a.er <<<'4.000 100.00 4.000 100.00 <Total>'
expect_error "no metric 'usr'" dwell print -metrics e.sync:e.usr a.er

cat >objects <<-'END'
	indxobj_define Halves "TSTAMP / 500000000" "Half seconds" "Time, in half seconds"
	Halves
	mobj_define Lines64 "VADDR >> 6"
	lines64
	Vpage_8K
	scc basic:warn
	thread_select all
	open_exp b.er
END
dwell print -script objects a.er >report 2>warnings
expect_text report ' Halves 1$'
[[ $(grep -c 'no memory address data' report) == 2 ]] || fail "a memory object is no command"
[[ ! -s warnings ]] || fail "needless warnings: $(cat warnings)"

printf 'setpath\nsetpath /src\n' >.er.rc
expect_output dwell print -setpath a.er <<<'Search path: /src'
rm .er.rc

dwell collect -o exec.er sh -c 'exec sleep 0.1'
dwell print -metrics total -processes exec.er >report
expect_text report ' Process 2, PID [0-9]+ \((sleep|coreutils)\)$'

dwell export raw -V >version
dwell archive -V -A | diff -u version - || fail "er_export has no version"
dwell archive -A -q a.er
