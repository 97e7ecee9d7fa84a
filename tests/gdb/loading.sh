#!/bin/bash
# The commands load from ~/.gdbinit and from a moved tree, and leave no file behind.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
require_perf_events

dwell gdb --init >.gdbinit
[[ $(wc -l <.gdbinit) == 1 ]] || fail "--init printed: $(cat .gdbinit)"
[[ $("$DWELL_GDB" -batch -ex 'collector version' 2>&1) == "$(dwell --version)" ]] || fail .gdbinit
[[ $(dwell gdb -batch -ex 'collector version' 2>&1) == "$(dwell --version)" ]] || fail loaded twice

prefix="$scratch/it's a \$prefix"
mkdir -p "$prefix/bin" "$prefix/lib/dwell" temporary
cp "$DWELL_BUILD/dwell" "$prefix/bin"
cp "$DWELL_BUILD"/{collector.gdb,dwell-gdb.so} "$prefix/lib/dwell"
"$prefix/bin/dwell" gdb --init >.gdbinit
TMPDIR=$scratch/temporary "$DWELL_GDB" -batch -ex 'collector enable' -ex 'show exec-wrapper' \
	-ex run ./debuggee >out 2>&1
expect_text out 'prefix/bin/dwell'
expect_phases test.1.er before_main first second third
rmdir temporary
rm .gdbinit

# An ordinary user, and two GDBs at once.
as_user true
for name in a b; do
	as_user dwell gdb -batch -ex "collector store experiment $name.er" -ex 'collector enable' \
		-ex run ./debuggee >$name.out 2>&1 &
done
wait
expect_phases a.er before_main first second third
expect_phases b.er before_main first second third
