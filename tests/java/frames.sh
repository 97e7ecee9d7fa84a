#!/bin/bash
# Java frames, compiled and interpreted, with their shares and lines, among native ones.
# shellcheck source=tests/java/lib.sh
. "$DWELL_SOURCE/tests/java/lib.sh"
main='^demo\.Shares\.main\(String\[\]\)'

expect_shares() {
	expect_near "half in $1" "$(folded_sum "$1" "$main;demo.Shares.half\(long\)")" "$(said out half)" 12
	expect_near "third in $1" "$(folded_sum "$1" "$main;demo.Shares.third\(long, String\[\]\)")" "$(said out third)" 15
	expect_near "fifth in $1" "$(folded_sum "$1" "$main;demo.Shares.fifth\(long\)")" "$(said out fifth)" 20
}

for engine in $(engines); do
	dwell collect --engine "$engine" -j on -o "$engine.er" java demo.Shares 4 >out
	expect_shares "$engine.er"
done
dwell collect -J -Xint -o interpreted.er demo/Shares.class 4 >out
expect_shares interpreted.er

# A sampler that waits for safepoints would never see the inlined method.
hot=$(grep -n 'the hot line' demo/Shares.java | cut -d: -f1)
for experiment in ptrace.er interpreted.er; do
	expect_measured "mix in $experiment" "$(folded_sum $experiment 'spin\(long\);demo.Shares.mix\(long\)$')" \
		"$(said out half) * 0.5" 1e12
	dwell print -metrics e.totalcpu -lines -source 'demo.Shares.mix(long)' $experiment >report
	expect_text report "demo.Shares.mix\(long\), line $hot in \"Shares.java\""
	expect_text report "[0-9]\.[0-9]{3} +$hot\. .*the hot line"
done

stacks interpreted.er >user.txt
expect_text user.txt '^<JVM-System> '
expect_no_text user.txt ';Interpreter[; ]|JavaCalls|JavaMain'
stacks interpreted.er --viewmode expert >expert.txt
expect_text expert.txt ';JavaMain;.*;call_stub;demo.Shares.main\(String\[\]\);demo.Shares.half\(long\);'
expect_no_text expert.txt ';Interpreter[; ]|<JVM-System>'
stacks interpreted.er --viewmode machine >machine.txt
expect_text machine.txt ';JavaMain;.*;call_stub;Interpreter;Interpreter;Interpreter'
expect_no_text machine.txt 'demo\.|<JVM-System>|<no Java'
for mode in user expert machine; do
	expect_between "the $mode total" "$(awk '{ sum += $NF } END { printf "%.0f", sum }' $mode.txt)" \
		"$(total interpreted.er)" "$(total interpreted.er)"
done

# Where the kernel is hidden, its time goes to the frames that two samples share. They stay Java's.
CLASSPATH=. as_user dwell collect -J -Xint -o reads.er demo/Reads.class
stacks reads.er >user.txt
expect_measured 'the share of the method that reads' "$(folded_sum reads.er '^demo.Reads.main') / $(total reads.er)" 0.4 1
expect_no_text user.txt '(^|;)Interpreter[; ]'
stacks reads.er --viewmode machine >machine.txt
expect_no_text machine.txt 'demo\.'

${CC:-cc} -O2 -g -shared -fPIC -fno-optimize-sibling-calls -I"$JAVA_HOME/include" \
	-I"$JAVA_HOME/include/linux" -o libbridge.so "$DWELL_SOURCE/tests/java/bridge.c"
dwell collect -H on -J '-XX:-Inline' -o calls.er demo/Calls.class "$PWD/libbridge.so"
crossing='^demo.Calls.main\(String\[\]\);demo.Calls.cross\(\);Java_demo_Calls_cross'
stacks calls.er >user.txt
expect_text user.txt "$crossing;native_work "
expect_text user.txt "$crossing;demo.Calls.calledBack\(\);demo.Shares.spin"
stacks calls.er -m heapallocbytes >heap
expect_text heap "$crossing;native_work(;malloc)? 12345\$"
expect_measured 'the nap' "$(folded_sum calls.er 'main.*;demo.Calls.nap\(\);java.lang.Thread.sleep' total)" 2.5e8 1e10
# No frame is skipped while the callee's is half made.
expect_measured 'short calls' "$(folded_sum calls.er 'dispatch\(long\);[^;]*take')" 1e7 1e12
expect_measured 'calls without their caller' "$(folded_sum calls.er 'main[^;]*;[^;]*take')" 0 2e6

dwell collect -J -XX:-PreserveFramePointer -o bare.er demo/Shares.class 3 >out
expect_measured 'truncated without frame pointers' "$(folded_sum bare.er '^<Truncated-stack>;demo.Shares.spin')" 1e8 1e12
