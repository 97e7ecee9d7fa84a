#!/bin/bash
# Under GDB, code that lives for a moment gets its own name, and GDB still sees the objects.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/jit/lib.sh
. "$DWELL_SOURCE/tests/jit/lib.sh"
require_program gdb
build toy_jit

for engine in $(engines | grep -v ptrace); do
	dwell gdb -batch -ex "collector engine $engine" -ex "collector store experiment $engine.er" \
		-ex 'collector enable' -ex 'run brief >out' ./toy_jit </dev/null
	named=$(folded_sum "$engine.er" ';run;brief$')
	expect_measured "the time of brief code" "$named" 1 1e12
	expect_measured "the time under other names" \
		"$(folded_sum "$engine.er" ';(idle|[[]anon[]].*)$')" 0 "$((named / 10))"
done

dwell gdb -batch -ex 'collector enable' -ex 'break run' -ex 'run brief >out' \
	-ex 'info address brief' ./toy_jit >transcript </dev/null
expect_text transcript '^Symbol "brief" is at'

# The user's reader gets the slot and the objects, and Dwell finds them by itself.
cat >reader.c <<'END'
#include <gdb/jit-reader.h>
#include <unistd.h>
GDB_DECLARE_GPL_COMPATIBLE_READER
static enum gdb_status say() { return write(1, "my reader\n", 10) < 0 ? GDB_SUCCESS : GDB_FAIL; }
static enum gdb_status decline() { return GDB_FAIL; }
struct gdb_reader_funcs *gdb_init_reader(void)
{
	static struct gdb_reader_funcs reader = { GDB_READER_INTERFACE_VERSION, 0, (void *)say,
						  (void *)decline, 0, (void *)decline };
	return &reader;
}
END
# shellcheck disable=SC2086 # CC may carry options
${CC:-cc} -shared -fPIC -o reader.so reader.c
dwell gdb -batch -ex 'collector store experiment own.er' -ex 'collector enable' \
	-ex 'break run' -ex 'run interface >out' -ex delete -ex "jit-reader-load $PWD/reader.so" \
	-ex continue ./toy_jit >transcript </dev/null
expect_text transcript '^my reader$'
expect_phase own.er first first
expect_phase own.er second second
