#!/bin/bash
# A hidden load object is one row in every report, and an API-only one keeps its entry points.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/names/dwarf_lib.sh
. "$DWELL_SOURCE/tests/names/dwarf_lib.sh"

link_program libx.so.1 -g one.c two.c
./libx.so.1 | xargs >addresses
read -r in_main in_two <addresses
generate test.1.er <<END
elf $PWD/libx.so.1 - -
user 100 start,$in_main,$in_two
user 20 start,$in_main,callback,$in_two
user 3 start,$in_main,callback
user 4 start,<Kernel>
END
report() {
	rows -metrics e.totalcpu:i.totalcpu "$@" test.1.er
}

expect_output report -objects <<'END'
0.127 0.127 <Total>
0.120 0.123 <libx.so.1>
0.004 0.004 <Kernel>
0.003 0.127 <demo>
END
report -objects >objects
expect_output report -object_hide all -functions <objects
expect_output report -object_hide libx -objects <objects
expect_output report -object_hide libx.so.1 -calltree <<'END'
0.127 +-<Total>
0.127 +-start
0.123 +-<libx.so.1>
0.023 | +-callback
0.020 | +-<libx.so.1>
0.004 +-<Kernel>
END
for list in functions lines pcs; do
	report -object_select '<demo>' "-$list" >got
	expect_text got '^0\.120 0\.123 <libx\.so\.1>$'
done
expect_output report -object_api "$PWD/libx.so.1" -functions <<'END'
0.127 0.127 <Total>
0.100 0.123 main
0.020 0.020 two
0.004 0.004 <Kernel>
0.003 0.023 callback
0. 0.127 start
END
expect_output report -filters 'LEAF IN FNAME("<libx.so.1>")' -object_hide libx -limit 1 -functions \
	<<<'0.120 0.120 <Total>'
report -functions >whole
expect_output report -object_hide all -objects_default -functions <whole
expect_output report -object_hide all -object_show 'libx, <demo>' -functions <whole

dwell print -object_hide all -object_api libx -object_list test.1.er >states
expect_text states '^hide +demo '
expect_text states '^API-only +libx\.so\.1 +/'
expect_error "did you mean 'libx.so.1'" dwell print -object_hide liby.so.1 test.1.er
expect_error 'give load objects' dwell print -object_hide , test.1.er
expect_error 'which is hidden' dwell print -object_hide libx -csingle two test.1.er

mkdir project
echo 'object_hide libx,demo,absent' >~/.er.rc
echo 'object_show demo' >project/.er.rc
(cd project && dwell print -object_api all -open_exp ../test.1.er -objects_default -object_list ../test.1.er) >states 2>warnings
expect_text states '^show +demo '
expect_text states '^hide +libx\.so\.1 '
[[ ! -s warnings ]] || fail "$(cat warnings)"
rm ~/.er.rc

rm libx.so.1
dwell print -objects test.1.er 2>/dev/null | grep -A1 -F '<libx.so.1>' >warned
expect_text warned 'Warning: no function names for libx\.so\.1'
