#!/bin/bash
# However and whenever the agent ends, the target runs on, with no signal lost and no EINTR.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_attach
build touchy

for engine in "${ENGINES[@]}"; do
	start_target ./touchy
	for ((round = 0; round < 12; round++)); do
		dwell collect --engine "$engine" -A off -P "$target" -t 0.02 2>log ||
			fail "$engine: $(cat log target.out)"
		is_free "$target" || fail "$engine left the target stopped or traced"
	done
	for ((round = 0; round < 16; round++)); do
		dwell collect --engine "$engine" -A off -P "$target" 2>log &
		agent=$!
		sleep "0.0$((RANDOM % 6))$((RANDOM % 10))"
		kill "-$( ((round % 4)) && echo KILL || echo TERM)" $agent || fail "$engine: $(cat log target.out)"
		wait $agent 2>/dev/null || true
		wait_until is_free "$target"
	done
	end_target
	expect_between 'signals' "$(said target.out received)" 10 1e9
done
