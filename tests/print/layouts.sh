#!/bin/bash
# The function list, callers-callees and call tree have er_print's layouts and the right numbers.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

generate_example test.1.er

expect_output dwell print -functions test.1.er <<'END'
Functions sorted by metric: Exclusive Total CPU Time

Excl. Total   Incl. Total    Name
CPU           CPU
 sec.      %   sec.      %
4.000 100.00  4.000 100.00   <Total>
3.000  75.00  3.000  75.00   kernel
0.500  12.50  3.500  87.50   solve
0.500  12.50  0.500  12.50   load
0.      0.    4.000 100.00   main

Data from test.1.er: perf engine, 1 ms interval
Quality: 5 samples, 0 lost, 0.0% truncated; sampled 100.0% of 4.000 s CPU
END

body() {
	dwell print "$@" | head -n -3
}

expect_output body -limit 3 -callers-callees test.1.er <<'END'
Callers and callees sorted by metric: Attributed Total CPU Time

Attr. Total    Name
CPU
 sec.      %
4.000 100.00  *<Total>
4.000 100.00   main

Attr. Total    Name
CPU
 sec.      %
3.000 100.00   solve
3.000 100.00  *kernel

Attr. Total    Name
CPU
 sec.      %
3.500 100.00   main
0.500  14.29  *solve
3.000  85.71   kernel
END

expect_output body -calltree test.1.er <<'END'
Functions Call Tree. Metric: Attributed Total CPU Time

Attr. Total    Name
CPU
 sec.      %
4.000 100.00   +-<Total>
4.000 100.00     +-main
3.500  87.50       +-solve
3.000  75.00       |  +-kernel
0.500  12.50       +-load
END
