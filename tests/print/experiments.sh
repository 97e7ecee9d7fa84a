#!/bin/bash
# Experiments come and go while the settings stay, and statistics add up their samples.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

for size in 1 2 4; do
	generate "$size.er" <<-END
		point 0 0 0
		user ${size}000 main
		point 1000 ${size}00 9000
		point 3000 ${size}000 5000
	END
done
printf '%s\n' '#analyzer experiment group' 2.er 4.er >both.erg

expect_output rows -metrics e.user -limit 1 -func -add_exp both.erg -func -drop_exp ./2.er/ -func \
	-drop_exp 1 -func -add_exp 2.er -func -open_exp 2.er -func 1.er <<'END'
1.000 <Total>
7.000 <Total>
5.000 <Total>
4.000 <Total>
6.000 <Total>
2.000 <Total>
END
dwell print -exp_list both.erg >list
expect_text list '^ID +Sel +PID +Experiment'
expect_text list '^ 2 yes +[0-9]+ 4\.er'

expect_error 'loaded already' dwell print -add_exp 2.er both.erg
expect_error '4.er is not loaded' dwell print -drop_exp 4.er 1.er
expect_error 'nothing would be left' dwell print -drop_exp 1.er 1.er
expect_error 'would be left' dwell print -drop_exp 1 -drop_exp 1 both.erg
expect_error 'line 1: open_exp: .*gone.er' dwell print 1.er <<<$'open_exp gone.er\nfunctions'
expect_text error.out '^1\.000 .*<Total>'

dwell print -statistics both.erg | sed -n '/^Sum/,$p' >sum
expect_text sum '^  User CPU time: +6\.000 s$'
expect_text sum '^  Resident set \(RSS\), at most: +9000 bytes$'
dwell print -sample_select 2:2 -statistics -exp_list both.erg | sed -n '/^Sum/,$p' >sum
expect_text sum '^  User CPU time: +3\.600 s$'
expect_text sum '^ 1 no '

[[ $(rows -metrics e.user -filters 'EXPID == 2' -add_exp 4.er -limit 1 -func 1.er) == '4.000 <Total>' ]] ||
	fail "the filter is lost with the next experiment"
dwell print -sample_select 1:1 -drop_exp 1 both.erg >report 2>warnings
expect_text warnings "'sample_select 1:1' no longer applies"
