#!/bin/bash
# Whoever is killed, the experiment opens and lacks at most its last second.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_attach
build crowd

has_most_of_the_work() {
	is_between "$(inclusive "$1" busy)" 128e6 1e12
}

for engine in "${ENGINES[@]}"; do
	start_target ./crowd 1 1 0 150
	start_agent dwell collect --engine "$engine" -o "$engine-agent.er" -P "$target"
	touch go
	wait_until test -e 'done'
	wait_until has_most_of_the_work "$engine-agent.er" 2>/dev/null
	kill -KILL "$agent"
	wait "$agent" 2>/dev/null || true
	wait_until is_free "$target"
	end_target
	expect_near 'the work' "$(inclusive "$engine-agent.er" busy 2>/dev/null)" "$(said target.out busy)" 15
	expect_header "$engine-agent.er" 'State: +(incomplete|cut)'

	start_target ./crowd 1 1 0 150
	start_agent dwell collect --engine "$engine" -o "$engine-target.er" -P "$target"
	touch go
	wait_until test -e 'done'
	kill -KILL "$target"
	end_agent
	expect_measured 'the work' "$(inclusive "$engine-target.er" busy)" 125e6 175e6
	expect_header "$engine-target.er" 'State: +complete'

	# A program that Dwell started outlives it, too.
	rm -f ready go 'done' stop
	start_agent dwell collect --engine "$engine" ./crowd 1 1 1 20 >target.out
	wait_until test -e ready
	target=$(sed -n 's/^Creating.*(process \([0-9]*\)).*/\1/p' agent.log)
	end_with_test "$target"
	kill -KILL "$agent"
	touch go stop
	wait_until grep -q '^total' target.out
done
