#!/bin/bash
# Under GDB/MI, commands, runs and errors work, and reports arrive as MI output and in the log.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
require_perf_events

mkfifo input
dwell gdb -q -i=mi ./debuggee <input >out 2>err &
gdb=$!
end_with_test $gdb
exec 3>input

has_stopped() {
	(($(grep -c '^\*stopped' out) >= $1))
}

cat >&3 <<'END'
1-interpreter-exec console "collector enable"
2-gdb-set exec-wrapper env A="b"
3-break-insert second
4-break-commands 1 "collector sample record \"at second\""
5-exec-run
END
wait_until has_stopped 1
cat >&3 <<'END'
6-interpreter-exec console "collector limit x"
7-interpreter-exec console "collector report"
8-gdb-set logging enabled on
9-interpreter-exec console "collector report"
10-gdb-set logging enabled off
11-exec-continue
END
wait_until has_stopped 2
echo -gdb-exit >&3
wait $gdb

expect_text out '^1\^done'
expect_text out '^6\^error,msg=".*invalid size limit'
expect_text out '^~".* first\\n"'
expect_text gdb.txt ' first'
expect_phases test.1.er before_main first second third
dwell print -sample_detail test.1.er >samples
expect_text samples 'Label: +at second'
if grep -vE '^([0-9]*\^|[~&*=]|\(gdb\))' out; then
	fail 'these lines are not MI'
fi
