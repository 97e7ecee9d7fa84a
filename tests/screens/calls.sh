#!/bin/bash
# Summaries, load objects, the butterfly with its stack fragments, and the call graph.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

generate test.1.er < <(
	printf 'user 10 main,caller%d,hub\n' {10..49}
	printf '%s\n' 'user 300 main,big,hub,left' 'system 100 main,big,hub' \
		'user 100 main,caller10,hub,right' 'user 100 <Unattributed>'
)
open_view functions
see '^>0\.500  50\.00  0\.900  90\.00 .* hub$'
keys Space
see 'System CPU Time +0\.100 s +100% +0\.100 s +100%'
keys x
see '^>0\.900  90\.00 .* <demo>'
keys f
see 'Only +under demo'
see '^ 0\.900 100\.00 .* <Total>'
keys u
see '^ 1\.000 100\.00 .* <Total>'
keys Enter
see 'Only the functions of demo'
expect_no_text screen Unattributed

keys Enter
see 'Callers 1-[0-9]+ of 41'
see 'with its callees 0\.900 s, 90\.0% of all'
keys k
see '^>0\.010 +1\.11 .* caller49'
see '^ 0\.500 +55\.56 .* hub'
see '^ 0\.300 +33\.33 .* left'
keys g +
see 'Fragment itself; with its callees 0\.400 s, 40\.0% of all'
see '^ 0\.300 +75\.00 .* left'
expect_no_text screen right
keys G r
see '^>0\.300 +75\.00 .* left'
keys +
see 'with its callees 0\.300 s'
keys - g -
see 'Function itself; with its callees 0\.900 s'

keys x
see '\| big +\|=+\+'
see '44\.4%'
see 'Callers 1-6/41'
see '>hub +\|'
keys Left Left
see '40\.0% of all'
see '>main +\|'
keys Right Right Enter
see '90\.0% of all'
resize 200 50
see 'Callers 1-15/41'
keys / 'righ.' Enter c
see '^>0\.100 100\.00 .* right'
keys 1
see 'Total CPU Time +0\.100 s +10\.0% +0\.100 s +10\.0%'
