#!/bin/bash
# A thread that allocates while the hooks go in, one by one, gets no false error or warning.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/heap/lib.sh
. "$DWELL_SOURCE/tests/heap/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"

require_attach
build heap_churn -fno-builtin -Wl,-z,now,-z,relro
start_target ./heap_churn
for round in 1 2 3 4 5; do
	dwell collect -P "$target" -H on -p off -t 0.02 -o $round.er 2>err || fail "$(cat err)"
	expect_no_text err 'cannot be traced'
	expect_heap 0 $round.er heaperrorcnt
done
end_target
