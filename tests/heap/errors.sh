#!/bin/bash
# A bad free is kept though the program aborts in it, and a program whose allocator cannot be
# seen gets a message.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/heap/lib.sh
. "$DWELL_SOURCE/tests/heap/lib.sh"

ulimit -c 0
build heap_misuse
for case in twice:doublefree resize:doublefree inside:badfree stack:badfree data:badfree; do
	how=${case%:*}
	! dwell collect -H on -p off -o "$how.er" ./heap_misuse "$how" 2>err || fail "no abort"
	expect_text err 'see heaperrors'
	expect_text err '^Recorded .* allocations, 1 heap error'
	expect_heap 1 "$how.er" heaperrorcnt
	expect_heap 1 "$how.er" heaperrorcnt ';main;[a-z_]*culprit;' "HTYPE == ${case#*:}"
done

rm -f ran
build heap_own -static
expect_error 'static' dwell collect -H on -o static.er ./heap_own
build heap_own -DAS_MALLOC -fno-builtin
expect_error 'own allocator' dwell collect -H on -o own.er ./heap_own
[[ ! -e own.er ]] || fail "a refusal left an experiment"
expect_error 'own allocator' dwell gdb -batch -ex 'collector heaptrace on' -ex 'collector enable' \
	-ex run ./heap_own
[[ ! -e ran ]] || fail "a program ran that cannot be traced"
build heap_own
dwell collect -H on -o pool.er ./heap_own 2>err
expect_text err 'neither malloc nor new'
