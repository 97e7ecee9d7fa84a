#!/bin/bash
# The callers that a virtual thread has left on the heap are marked as missing, never just skipped.
# shellcheck source=tests/java/lib.sh
. "$DWELL_SOURCE/tests/java/lib.sh"
release=$(javac -version 2>&1 | sed -nE 's/^javac ([0-9]+).*/\1/p')
((release >= 21)) || skip "virtual threads need JDK 21, and this is $release"
javac -d . "$DWELL_SOURCE/tests/java/Virtual.java"

for engine in $(engines); do
	dwell collect --engine "$engine" -j on -o "$engine.er" java Virtual 2>log
	expect_text log 'warning: process [0-9]+ has virtual threads'
	before=$(folded_sum "$engine.er" 'Virtual.before') after=$(folded_sum "$engine.er" 'Virtual.after')
	expect_measured "$engine: time after the wait" "$after" 2e7 3e8
	expect_measured "$engine: whole stacks before it" \
		"$(folded_sum "$engine.er" 'Virtual.outer\(\);Virtual.middle\(\);Virtual.inner\(\);Virtual.before')" \
		"$before * 0.9 + 1" "$before"
	expect_between "$engine: whole or marked stacks after it" \
		"$(folded_sum "$engine.er" '(Virtual.outer|<no Java|<Truncated).*Virtual.after')" "$after" "$after"
done
