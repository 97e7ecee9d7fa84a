#!/bin/bash
# An attachment ends on a signal, at its time or with the target, and measures what ran meanwhile.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_attach
build crowd

for engine in "${ENGINES[@]}"; do
	start_target ./crowd 1 1 1 150
	for signal in INT TERM HUP; do
		start_agent dwell collect --engine "$engine" -o "$engine-$signal.er" -P "$target"
		kill -TSTP "$agent"
		end_agent $signal
		expect_header "$engine-$signal.er" 'State: +complete'
		is_free "$target" || fail "$engine holds on after SIG$signal"
	done

	dwell collect --engine "$engine" -o "$engine-timed.er" -P "$target" -t 0.2 2>log
	expect_text log '^Recorded .* in [0-9.]+ s'
	expect_header "$engine-timed.er" 'the duration was reached'

	start_agent dwell collect --engine "$engine" -o "$engine.er" -P "$target"
	touch go
	end_target
	end_agent
	expect_text agent.log "^Process $target has exited"
	expect_no_text agent.log $'\r'
	expect_near "$engine: the old thread" "$(inclusive "$engine.er" busy)" "$(said target.out busy)" 15
	expect_near "$engine: the new thread" "$(inclusive "$engine.er" late)" "$(said target.out late)" 15
done
