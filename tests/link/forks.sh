#!/bin/bash
# No child is forked with the loader's lock held, while hooks go in or out in another thread.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"

require_attach
build forking_loader
start_target ./forking_loader
# The first round loads the runtime, which cannot hold forks off until then.
for round in 1 2 3 4; do
	dwell collect -P "$target" -H on -i on -p off -F off -t 0.02 -o $round.er 2>err ||
		fail "$(cat err)"
	touch go
done
end_target
