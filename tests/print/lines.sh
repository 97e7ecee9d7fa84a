#!/bin/bash
# An event counts once for each line and PC in its stack, inlined or recursive; summaries agree.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/names/dwarf_lib.sh
. "$DWELL_SOURCE/tests/names/dwarf_lib.sh"

echo 'void other_name(void) __attribute__((weak, alias("two")));' >>two.c
link_program program -g one.c two.c
./program | xargs >addresses
read -r in_main in_two <addresses
generate test.1.er <<END
elf $PWD/program - -
user 100 $in_main
user 20 $in_main,$in_two,$in_two
system 3 $in_main,plain
END
metrics=(-metrics e.totalcpu:i.totalcpu)

expect_output rows "${metrics[@]}" -lines -inlines off -lines -limit 2 -functions test.1.er <<'END'
0.123 0.123 <Total>
0.120 0.123 inner [inlined], line 5 in "shared.h"
0.003 0.003 <Function: plain, instructions without line numbers>
0. 0.123 main, line 5 in "one.c"
0. 0.123 outer [inlined], line 9 in "shared.h"
0. 0.020 two, line 4 in "two.c"
0.123 0.123 <Total>
0.100 0.123 main, line 5 in "one.c"
0.020 0.020 two, line 4 in "two.c"
0.003 0.003 <Function: plain, instructions without line numbers>
0.123 0.123 <Total>
0.100 0.123 main
END

start_of() {
	readelf -sW program | awk -v name="$1" '$8 == name { print "0x" $2 }'
}
expect_output rows "${metrics[@]}" -pcs test.1.er <<END
0.123 0.123 <Total>
0.100 0.123 main + $(printf 0x%08X $((in_main - $(start_of main)))), line 5 in "shared.h"
0.020 0.020 two + $(printf 0x%08X $((in_two - $(start_of two)))), line 5 in "shared.h"
0.003 0.003 plain + 0x00000000
END

rows -metrics e.totalcpu:address -pcs test.1.er >pcs
expect_text pcs "^0\.020 program:$(printf 0x%08x "$in_two") two "

dwell print -fsingle two 1 test.1.er >summary
expect_text summary 'Inclusive Total CPU Time: +0\.020 s \(16\.26%\)$'
expect_text summary 'Exclusive System CPU Time: +0\.000 s \(0\.00%\)$'
expect_text summary "Size: +$(readelf -sW program | awk '$8 == "two" { print $3 }') bytes\$"
expect_text summary "PC Address: +$(printf 0x%08X "$(start_of two)")\$"
expect_text summary 'Source File: +/.*/two\.c$'
expect_text summary 'Load Object: +/.*/program$'
expect_text summary 'Alias: +other_name$'
dwell print -limit 2 -fsummary -lsummary -psummary test.1.er >summaries
[[ $(grep -c 'Exclusive Total CPU Time:' summaries) == 6 ]] || fail "wrong number of panels"
expect_text summaries '^inner \[inlined\], line 5 in "shared.h"$'
expect_text summaries "PC Address: +$(printf 0x%08X "$in_main")\$"

# The exclusive values of a random tree add up to the total.
generate random.er <<<'random 5000 1000'
for report in lines pcs objects; do
	rows -metrics e.totalcpu "-$report" random.er |
		awk 'NR > 1 { sum += $1 } END { printf "%.3f\n", sum }' >sum
	expect_text sum '^5\.000$'
done

# A new filter reaches reports that were made before it.
expect_output rows "${metrics[@]}" -limit 1 -lines -filters 'FNAME("two") SOME IN STACK' -lines -pcs \
	-objects test.1.er <<<$'0.123 0.123 <Total>\n0.020 0.020 <Total>\n0.020 0.020 <Total>\n0.020 0.020 <Total>'
