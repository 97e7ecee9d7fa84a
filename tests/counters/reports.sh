#!/bin/bash
# Counters, IPC and CPI in the reports and on the screen.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

example() {
	generate "$1" <<-END
		thread 1 0
		user 1000 main,slow
		event counter_cycles 1 main,slow HWCOUNT=4000
		event counter_insts 1 main,slow HWCOUNT=$2
		thread 2 1
		event counter_cycles 1 main,fast HWCOUNT=1000
		event counter_insts 1 main,fast HWCOUNT=3000
		event counter_cycles 1 main,rare HWCOUNT=3000 HWCTYPE=precise
	END
}
example test.1.er 1000
example better.er 2000

expect_output rows -metrics e+hwc -sort hwc -functions test.1.er <<'END'
8000 4000 <Total>
4000 1000 slow
3000 0 rare
1000 3000 fast
0 0 main
END

# A ratio comes from the sums of its row, and is blank where a counter has no sample.
expect_output rows -metrics 'i.%IPC:i.CPI' -functions -calltree -csingle main 1 -threads test.1.er <<'END'
0.50 2.00 <Total>
3.00 0.33 fast
0.50 2.00 main
0.25 4.00 slow
0.50 2.00 +-<Total>
0.50 2.00 +-main
0.25 4.00 +-slow
3.00 0.33 +-fast
0.50 2.00 <Total>
0.25 4.00 slow
3.00 0.33 fast
0.50 2.00 <Total>
0.75 1.33 Process 1, Thread 2 (LWP 102)
0.25 4.00 Process 1, Thread 1 (LWP 101)
END
dwell print -metrics e.IPC -functions test.1.er >report
expect_text report '^ +rare$'
expect_output rows -metrics e.CPI -filters 'HWCTYPE == 0' -limit 1 -functions test.1.er <<<'1.25 <Total>'
dwell print -printmode csv -functions test.1.er >report
expect_text report '3\.000000'

expect_output rows -metrics e.IPC -compare delta -functions test.1.er better.er <<'END'
0.50 0.12 <Total>
3.00 0.00 fast
0.25 0.25 slow
END
expect_error 'IPC is a ratio' dwell export folded -m IPC test.1.er

# Cycles of two runs and instructions of one make no ratio.
generate cycles.er <<<'event counter_cycles 1 main HWCOUNT=5'
dwell print -metric_list test.1.er cycles.er >report
expect_text report insts
expect_no_text report IPC

command -v tmux >/dev/null || exit 0
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"
open_view functions test.1.er
resize 130 24
see '3\.00 .*fast'
keys q
see 'status 0'
