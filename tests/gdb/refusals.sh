#!/bin/bash
# A core file and a remote target are refused, with the reason.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"

debug ./debuggee <<'END'
start
gcore core
END
expect_error 'a core file cannot be recorded' dwell gdb -batch -ex 'collector enable' ./debuggee core

require_program gdbserver
expect_error 'a remote target cannot be recorded' dwell gdb -batch -ex 'set sysroot /' \
	-ex 'target remote | gdbserver - ./debuggee' -ex 'collector enable' ./debuggee
[[ ! -e test.1.er ]] || fail 'an experiment was created'
