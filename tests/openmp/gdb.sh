#!/bin/bash
# In GDB the tool is there from the start, and recording may begin at any breakpoint.
# shellcheck source=tests/openmp/lib.sh
. "$DWELL_SOURCE/tests/openmp/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"

debug ./team <<'END'
collector openmp libomp
collector enable
break tasks
run shapes
collector pause
break contend
continue
collector resume
continue
END
expect_no_warning out
expect_near 'after the pause' "$(milliseconds test.1.er ';main;contend;locked_work' totalcpu)" 120 25
expect_between 'in the pause' "$(milliseconds test.1.er task_work ompwork)" 0 0
