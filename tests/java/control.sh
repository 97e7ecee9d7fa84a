#!/bin/bash
# The ways to start a JVM, the collector API's class, and what is said when there is no agent.
# shellcheck source=tests/java/lib.sh
. "$DWELL_SOURCE/tests/java/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"

cp "$DWELL_BUILD/collector.jar" .
echo 'Class-Path: collector.jar' >manifest
jar cfme app.jar manifest demo.Steered demo
status=0
as_user dwell collect -j "$JAVA_HOME" -J '-Dword=one -Xss2m' -o jar.er app.jar 'a b' c >out 2>err || status=$?
expect_between 'the status' $status 3 3
expect_text out '^done one a b\|c$'
expect_text err 'JAVA_TOOL_OPTIONS: -XX:-UsePerfData "-agentpath'
stacks jar.er >user
expect_text user 'Steered.recorded'
expect_text user 'Steered.resumed'
expect_no_text user 'Steered.(paused|threadPaused|terminated)'
LC_ALL=C.UTF-8 dwell print -sample_detail all jar.er >report
expect_text report 'warm é'

java -Dword=alone demo.Steered >out || true
expect_text out '^done alone'

debug java <<'END'
handle SIGSEGV nostop noprint pass
collector java on
collector enable
run demo.Shares 2
END
expect_measured 'under GDB' "$(folded_sum test.1.er '^demo.Shares.main.*half')" 1.5e8 2.5e8

# A script that starts the JVM: it is a descendant.
dwell collect -j on -o script.er sh -c 'java demo.Shares 2; true' >out
expect_near 'in a descendant' "$(folded_sum script.er '^demo.Shares.main.*half')" "$(said out half)" 15

has_jvm() {
	grep -q 'libmanagement' "/proc/$1/maps"
}

java demo.Shares 600 &
jvm=$!
end_with_test $jvm
wait_until has_jvm $jvm
dwell collect -P $jvm -j on -t 1 -o late.er 2>err
expect_text err "no Java frames for process $jvm: its JVM was not started under .-j on."
kill $jvm

java "-agentpath:$DWELL_BUILD/dwell-java.so" -XX:+PreserveFramePointer demo.Shares 600 &
jvm=$!
end_with_test $jvm
wait_until has_jvm $jvm
dwell collect -P $jvm -t 1 -o ready.er
expect_measured 'after attaching' "$(folded_sum ready.er '^demo.Shares.main.*half')" 2e7 1e9
kill $jvm

expect_error '-J needs java' dwell collect -J -Xint true
expect_error '-J needs a program' dwell collect -J -Xint -P $$
expect_error "invalid java setting 'maybe'" dwell collect -j maybe true
expect_error 'root of the class path' dwell collect "$PWD/demo/Shares.class"
expect_error 'cannot run /no/java' dwell collect -j /no/java app.jar
