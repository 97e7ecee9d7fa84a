#!/bin/bash
# Under garbage collection, class unloading and a small code cache, the JVM's result is unchanged.
# shellcheck source=tests/java/lib.sh
. "$DWELL_SOURCE/tests/java/lib.sh"
rounds=${DWELL_TEST_JAVA_ROUNDS:-12}
options='-Xmx96m -XX:+UseG1GC -XX:ReservedCodeCacheSize=8m'

java demo.Churn "$rounds" >expected
for engine in $(engines); do
	dwell collect --engine "$engine" -J "$options" -o "$engine.er" demo/Churn.class "$rounds" >out
	cmp expected out
	in_java=$(folded_sum "$engine.er" 'demo.Churn.garbage')
	expect_measured "whole stacks under $engine" \
		"$(folded_sum "$engine.er" '^java.lang.Thread.run.*inOwnLoader.*invoke.*demo.Churn.garbage')" \
		"$in_java * 0.95" "$in_java"
	expect_measured "stacks without names under $engine" "$(folded_sum "$engine.er" '<no Java')" 0 "$in_java * 0.1"
done
