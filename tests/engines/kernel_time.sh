#!/bin/bash
# Time in the kernel is accounted for, also where it may not be sampled, and never blamed on mere computing.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build kernel_time

for engine in $(engines); do
	echo "== $engine"
	for who in command as_user; do
		run=$engine-$who.er
		$who dwell collect --engine "$engine" -o "$run" ./kernel_time >out
		expect_near 'the total' "$(total "$run")" "$(said out total)" 10
		expect_measured 'system time' "$(total "$run" system) / $(total "$run")" 0.15 0.95
		expect_near 'time under short_calls' "$(inclusive "$run" short_calls)" \
			"$(said out short_calls)" 15
		expect_near 'time under compute' "$(inclusive "$run" compute)" "$(said out compute)" 30
		expect_measured '<Unattributed>' "$(inclusive "$run" '<Unattributed>') / $(total "$run")" 0 0.05
	done
done
