#!/bin/bash
# A job-stopped target stays stopped, and is measured once it continues.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_attach
build crowd

for engine in "${ENGINES[@]}"; do
	start_target ./crowd 1 1 0 150
	kill -STOP "$target"
	wait_until is_in_state "$target" T
	touch go
	if [[ $engine == signal ]]; then
		expect_error 'stopped' dwell collect --engine signal -P "$target" -t 0.1
	else
		dwell collect --engine "$engine" -P "$target" -t 0.1 2>log
		expect_text log "Process $target is stopped, and stays so"
		start_agent dwell collect --engine "$engine" -o "$engine.er" -P "$target"
	fi
	[[ $(state_of "$target") == [Tt] && ! -e 'done' ]] || fail "$engine woke the target"
	kill -CONT "$target"
	if [[ $engine == signal ]]; then
		end_target
		continue
	fi
	record_the_work
	expect_near "$engine: the work" "$(inclusive "$engine.er" busy)" "$(said target.out busy)" 15
done
