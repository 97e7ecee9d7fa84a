#!/bin/bash
# Each inferior gets its own experiment, and commands act on the current one's.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
require_perf_events

./debuggee wait >target.out &
pid=$!
end_with_test $pid
wait_until grep -qs waiting target.out

debug ./debuggee <<END
collector enable
break checkpoint
run
add-inferior -exec ./debuggee
inferior 2
run
collector pause
collector stackdepth 77
continue
add-inferior
inferior 3
attach $pid
set var released = 1
continue
collector status
kill
inferior 1
collector show stackdepth
continue
collector pause
continue
continue
inferior 2
collector resume
continue
continue
inferior 1
echo marker\\n
collector report
END
expect_phases test.1.er before_main first second
expect_phases test.2.er before_main first third
expect_phases test.3.er first
for number in 1 2 3; do
	expect_closed test.$number.er
done
expect_text out 'test.2.er is open for process'
expect_text out '^collector stackdepth 4096$'
sed '1,/^marker/d' out >report
expect_text report ' second$'
expect_no_text report ' third$'
