#!/bin/bash
# The other GDB tests also pass on a GDB that was built without Python.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"

[[ ${DWELL_TEST_GDB_MINIMAL:-} ]] || skip 'DWELL_TEST_GDB_MINIMAL does not name a GDB without Python'
expect_error 'not supported' "$DWELL_TEST_GDB_MINIMAL" -batch -ex 'python pass'

for test in "$DWELL_SOURCE"/tests/gdb/*.sh; do
	[[ $test != */lib.sh && $test != */minimal.sh ]] || continue
	status=0
	DWELL_TEST_GDB=$DWELL_TEST_GDB_MINIMAL bash "$DWELL_SOURCE/tests/trials.sh" "$test" || status=$?
	((status == 0 || status == 77)) || fail "$test"
done
