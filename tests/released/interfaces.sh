#!/bin/bash
# Commands, options, GDB scripts and calls of the API that were released still work.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_program gdb

${CC:-cc} -O1 -g -pthread -I"$DWELL_SOURCE" -o subject "$DWELL_SOURCE/tests/released/subject.c" \
	"$DWELL_BUILD/libcollectorAPI.a"
nm -D --defined-only "$DWELL_BUILD/libcollectorAPI.so.1" | awk '{ print $3 }' >exported

for version in "$DWELL_SOURCE"/tests/released/[0-9]*; do
	cp -r "$version" .
	cd "${version##*/}"
	chmod -R u+w .
	cp ../subject .

	grep -vxFf ../exported api.symbols && fail 'the API has lost these'
	SHELL=/bin/sh dwell gdb -batch -x session.gdb ./subject >gdb.out 2>&1 || fail "$(cat gdb.out)"
	expect_between 'bytes leaked' "$(inclusive session.er allocate heapleakbytes)" 20000 20000

	bash -e commands >commands.out 2>&1 || fail "$(tail commands.out)"
	cd ..
done
