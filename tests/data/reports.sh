#!/bin/bash
# The reports, memory objects and filters of data space, on a precise counter's known events.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/data/lib.sh
. "$DWELL_SOURCE/tests/data/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"
generate_misses a.er

expect_output rows -data_objects a.er <<'END'
1000 100.00 <Total>
451 45.10 variable 7864320 hot_table
300 30.00 heap 16 second + 0x40
200 20.00 heap 100 first + 0x40
30 3.00 stack Thread 1
10 1.00 unknown <Unknown> (no address recorded)
9 0.90 unknown <Unknown> (in no known mapping)
END

expect_output rows -data_layout a.er <<'END'
1000 100.00 +-<Total>
451 45.10 120 +-struct record
0 0. 0 0 1 +-tag: char
0 1 7 +-<hole>
50 5.00 0 8 8 +-cold: long int
0 0. 0 16 4 +-stats.misses: int
400 40.00 0 20 4 +-stats.hot: int
0 0. 0 24 1 +-done|ready: unsigned int
0 0. 0 25 90 +-text: char[90]
1 115 5 +-<padding>
1 0.10 +-<in holes and padding>
549 54.90 +-<No known structure>
END

dwell print -data_single hot_table a.er >single
expect_text single 'Type: +struct record\[65536\]'
expect_text single 'struct record.stats.hot: +400$'
expect_text single '^  scan.*: +51$'
dwell print -data_single 'struct record.cold' a.er >single
expect_text single 'Offset: +8 bytes'
expect_text single 'hot_table: +50$'
expect_error "no data object.* named 'hot'" dwell print -data_single hot a.er

expect_output rows -Ppage_4K a.er <<'END'
1000 100.00 <Total>
509 50.90 2 0x9000 (first + 0x40, and more)
451 45.10 1 0x5000 (hot_table)
40 4.00 <Unknown>
END
expect_output rows -filters 'Vpage_4K == 0x4000' -memobj vline_64b a.er <<'END'
509 100.00 <Total>
305 59.92 2 0x4000 (<Unknown> (in no known mapping), and more)
204 40.08 1 0x4040 (first + 0x40, and more)
END
expect_output rows -mobj_define Bank 'Ppage_4K >> 15' -Bank a.er <<'END'
1000 100.00 <Total>
509 50.90 2 Bank 1 (first + 0x40, and more)
451 45.10 1 Bank 0 (hot_table)
40 4.00 <Unknown>
END

# keeps COUNT EXPRESSION
keeps() {
	expect_between "$2" "$(value_of a.er functions '<Total>' -metrics d+dcm -filters "$2")" "$1" "$1"
}
keeps 451 'DNAME("hot_.*") SOME IN DOBJ'
keeps 400 'DOBJ IN DNAME("struct record.stats.hot")'
keeps 549 '!(DNAME("struct record") IN DOBJ)'
keeps 50 '(DNAME("hot_table"), DNAME(".*cold")) IN DOBJ'
keeps 500 '(DNAME("first.*"), DNAME("second.*")) SOME IN DOBJ'
keeps 300 'PADDR == 0x9008'
expect_error 'no data object, type or member has' dwell print -filters 'DNAME("hot") IN DOBJ' a.er
expect_error 'data objects are not numbers' dwell print -filters 'DOBJ == 1' a.er
expect_error 'and DOBJ on the other' dwell print -filters 'DOBJ IN FNAME("main")' a.er
expect_error 'has no data addresses' dwell print -metrics d.totalcpu a.er

printf '# Comment\nmobj_define Half "VADDR >> 5 & 1"\n' >mine.ermm
dwell print -machinemodel x86-64 -mobj_list a.er >list
expect_text list '^ *L1D_set '
dwell print -machinemodel x86-64 -machinemodel mine -mobj_list -memobj half a.er >list
expect_no_text list L1D_set
expect_text list 'Half 1 '
echo 'outfile stolen' >bad.ermm
expect_error 'bad.ermm, line 1: a machine model holds only' dwell print -machinemodel bad a.er
expect_error 'no other.ermm' dwell print -machinemodel other a.er
expect_error 'no memory object Half' dwell print -machinemodel mine -memobj_drop Half -memobj Half a.er
expect_error 'is built in' dwell print -memobj_drop Vpage_4K a.er
expect_error 'already has a meaning' dwell print -mobj_define Vpage_4K VADDR a.er
expect_error 'is a command' dwell print -mobj_define functions VADDR a.er
expect_error 'defined by itself' dwell print -mobj_define Loop 'loop + 1' a.er
expect_error 'expected a number' dwell print -mobj_define Cut 'VADDR >>' a.er

dwell print -printmode json -data_objects a.er >objects.json
expect_text objects.json '"kind": ?"variable"'
generate_example none.er
dwell print -data_objects -data_layout -Vline_64b none.er >none
expect_between 'answers without data' "$(grep -c 'no memory address data' none)" 3 3
