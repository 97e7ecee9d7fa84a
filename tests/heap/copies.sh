#!/bin/bash
# Pointers to the allocator that were copied into variables before an attach are traced, and are
# put back afterwards. Where copies on the heap make false results, the reports say that they may.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/heap/lib.sh
. "$DWELL_SOURCE/tests/heap/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"

require_attach
build heap_copies -fno-builtin -fPIE -pie

# attached EXPERIMENT [ARGUMENT]
attached() {
	start_target ./heap_copies "${@:2}"
	start_agent dwell collect -P "$target" -H on -p off -o "$1"
	touch go
	wait_until test -e 'done'
	end_agent INT
}

attached variables.er
expect_blocks variables.er work 101 3400 0 0
expect_heap 0 variables.er heaperrorcnt
end_target
expect_no_text target.out unequal
expect_text target.out restored

attached heap.er on_heap
expect_text agent.log 'unless a call that cannot be traced'
for view in leaks heaperrors; do
	dwell print -$view heap.er >report 2>err
	expect_text report 'Tracing began late'
done
end_target

dwell collect -H on -p off -o whole.er ./heap_copies on_heap >out
expect_blocks whole.er work 101 3400 0 0
dwell print -leaks -heaperrors whole.er >report
expect_no_text report 'began late'
