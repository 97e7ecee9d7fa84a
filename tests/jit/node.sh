#!/bin/bash
# node --perf-basic-prof shows JavaScript names, in stacks that reach the start of the program.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/jit/lib.sh
. "$DWELL_SOURCE/tests/jit/lib.sh"
require_program node

cat >hot.js <<'END'
function inner(n) { return n < 2 ? n : inner(n - 1) + inner(n - 2); }
function outer() { while (process.cpuUsage().user < 700000) inner(27); }
console.log('pid ' + process.pid);
outer();
END
for engine in $(engines); do
	dwell collect --engine="$engine" -o "$engine.er" \
		node --perf-basic-prof --interpreted-frames-native-stack hot.js >out
	remove_map
	named=$(folded_sum "$engine.er" 'inner [^;]*hot.js')
	whole=$(folded_sum "$engine.er" '^_start;.*node::Start.*outer [^;]*hot.js.*;[^;]*inner ')
	expect_measured "JavaScript under $engine" "$named" "$(total "$engine.er") * 0.5" 1e12
	expect_measured "whole stacks under $engine" "$whole" "$named * 0.8" "$named"
done
