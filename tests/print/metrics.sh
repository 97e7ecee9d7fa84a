#!/bin/bash
# -metrics and -sort choose the columns and order, and reports list only what has a value in them.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

generate_example test.1.er

expect_output dwell print -metrics 'e.user:i%system:i+user' -sort i.user -functions test.1.er <<'END'
Current metrics: e.user:i.user:i%system:name
Current Sort Metric: Exclusive User CPU Time ( e.user )
Current Sort Metric: Inclusive User CPU Time ( i.user )

Functions sorted by metric: Inclusive User CPU Time

Excl.     Incl.     Incl.        Name
User CPU  User CPU  System CPU
 sec.      sec.          %
3.500     3.500     100.00       <Total>
0.500     3.500       0.         solve
0.        3.500     100.00       main
3.000     3.000       0.         kernel
0.        0.        100.00       load

Data from test.1.er: perf engine, 1 ms interval
Quality: 5 samples, 0 lost, 0.0% truncated; sampled 100.0% of 4.000 s CPU
END

expect_output rows -metrics e.system -functions -calltree -limit 2 -callers <<'END'
0.500 <Total>
0.500 load
0. main
0.500 +-<Total>
0.500 +-main
0.500 +-load
0.500 *<Total>
0.500 main
0.500 main
0.500 *load
END

names() {
	rows "$@" | awk '{ print $NF }' | xargs
}
[[ $(names -sort name) == '<Total> kernel load main solve' ]] || fail "not sorted by name"
[[ $(names -sort -i.totalcpu) == '<Total> load kernel solve main' ]] || fail "not reversed"
[[ $(names -sort system -limit 2) == '<Total> load' ]] || fail "not sorted by a new column"
[[ $(rows -metrics 'e!system:e.user' -sort e.system | sed -n 2p) == '0. load' ]] ||
	fail "not sorted by a hidden metric"
[[ $(rows -metrics user) == "$(rows -metrics 'ei%.user:name')" ]] || fail "a bare name is not ei.%"
[[ $(rows -metrics all -sort name -metrics default) == "$(rows)" ]] || fail "no way back to the default"

dwell print -metric_list >list
expect_text list '^Current metrics: e\.%totalcpu:i\.%totalcpu:name$'
expect_text list '^0\.500 +system +System CPU Time$'
dwell print -metrics test.1.er >setting
expect_no_text setting '<Total>'

expect_error "no metric 'bogus'; it has: totalcpu user" dwell print -metrics e.user:e.bogus
expect_error 'no data-space metrics' dwell print -metrics d.user
expect_error 'cannot go with' dwell print -metrics 'e!.user'

[[ $(rows -metrics a.user -callers) == "$(rows -metrics e.user -sort a.user -sort i!user -callers)" ]] ||
	fail "flavor a does not choose the panels' metric"
[[ $(rows -metrics e.user:a.user:e.hwc) == "$(rows -metrics e.user)" ]] || fail "columns from nowhere"
dwell print -cmetrics a.user -csort a.user -cmetric_list -indx_metric_list >list
expect_text list '^Current metrics: a\.%totalcpu:name$'
expect_text list '^Current metrics: e\.%totalcpu:name$'
dwell print -metrics e.user:size:address -sort -address -functions >static
expect_text static '^Functions sorted by metric: PC Address$'
expect_text static '^3\.000 +64 +[^ ]*:0x[0-9a-f]{8} +kernel$'
[[ $(names -sort address) == '<Total> main solve kernel load' ]] || fail "not sorted by address"
