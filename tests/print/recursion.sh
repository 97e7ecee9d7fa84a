#!/bin/bash
# Recursion counts once, is attributed to the innermost frame, and may be 4,096 deep.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

generate test.1.er <<'END'
user 1000 main,R,R,R,R,leaf
user 10 main,R,R,leaf
END
rows -functions test.1.er >functions
expect_text functions '^0\. 0\. 1\.010 100\.00 R$'
rows -callers-callees test.1.er | grep -B2 -A2 -F '*R' >panel
expect_output cat panel <<'END'
1.010 100.00 R
0. 0. main
0. 0. *R
1.010 100.00 leaf
0. 0. R
END
rows -callers-callees test.1.er | grep -A1 -F '*main' >panel
expect_text panel '^1\.010 100\.00 R$'

stack=main$(printf ',even,odd%.0s' {1..2047}),leaf
generate deep.er <<<"user 7 $stack"
expect_output dwell export folded deep.er <<<"${stack//,/;} 7000000"
rows -functions deep.er >functions
expect_text functions '^0\. 0\. 0\.007 100\.00 even$'
[[ $(dwell print -calltree deep.er | grep -c -- +-) == 4097 ]] || fail "the tree is not whole"
