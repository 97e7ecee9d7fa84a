#!/bin/bash
# Objects of GDB's JIT interface name code while they are registered, with and without GDB.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/jit/lib.sh
. "$DWELL_SOURCE/tests/jit/lib.sh"
build toy_jit

expect_registered_phases() {
	expect_phase "$1" first first
	expect_phase "$1" second second
	expect_phase "$1" freed freed
	expect_unnamed "$1" unregistered
}

for engine in $(engines); do
	dwell collect --engine="$engine" -o "$engine.er" ./toy_jit interface >out 2>err
	expect_registered_phases "$engine.er"
	expect_text err 'registered an object that is not ELF'
done

require_program gdb
for engine in $(engines); do
	[[ $engine != ptrace ]] || continue
	dwell gdb -batch -ex "collector engine $engine" -ex "collector store experiment gdb-$engine.er" \
		-ex 'collector enable' -ex 'run interface >out' ./toy_jit </dev/null
	expect_registered_phases "gdb-$engine.er"
done
