#!/bin/bash
# The pause and the resume of one thread apply to its calls, also to those just before its end.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/heap/lib.sh
. "$DWELL_SOURCE/tests/heap/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"

build heap_last_lot

# steer EXPERIMENT COMMAND COMMAND: these come before the second and the third lot.
steer() {
	rm -f ready go 'done' stop
	start_agent dwell collect -H on -o "$1" ./heap_last_lot
	wait_until test -e ready
	dwell ctl "$1" "$2" thread "$(cat tid)"
	touch go
	wait_until test -e 'done'
	dwell ctl "$1" "$3" thread "$(cat tid)"
	touch stop
	end_agent
}

steer resumed.er pause resume
expect_blocks resumed.er lot 200 4000 200 4000
steer paused.er resume pause
expect_blocks paused.er lot 200 3000 200 3000
