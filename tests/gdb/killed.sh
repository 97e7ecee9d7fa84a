#!/bin/bash
# A killed agent never holds GDB up, and a killed GDB leaves a closed experiment.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
require_perf_events

# The agent of this test is the one that runs in its folder.
cat >signal-agent <<'END'
for process in /proc/[0-9]*; do
	if [ "$(readlink $process/cwd)" = "$(pwd -P)" ] && grep -qaxz agent $process/cmdline; then
		kill -KILL "${process#/proc/}"
	fi
done 2>/dev/null
END
debug ./debuggee <<'END'
break checkpoint
collector enable
run
shell sh signal-agent
continue
collector enable
continue
continue
print $_exitcode
END
expect_text out 'warning: .*the agent ended unexpectedly'
expect_text out '= 7$'
expect_phases test.1.er before_main first
expect_phases test.2.er third

# shellcheck disable=SC2016
dwell gdb -batch -ex 'collector enable' -ex 'break second' -ex run -ex 'shell kill -KILL $PPID' \
	./debuggee >out 2>&1 || true
is_closed() {
	(expect_closed "$1") 2>/dev/null
}
wait_until is_closed test.3.er
expect_phases test.3.er before_main first
