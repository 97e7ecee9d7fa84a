#!/bin/bash
# Race detection comes on and goes off in a running program: in GDB, and by attaching.
# shellcheck source=tests/races/lib.sh
. "$DWELL_SOURCE/tests/races/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
build_sanitized racer gcc || skip 'ThreadSanitizer does not work here'

debug ./racer <<'END'
break on_global
break on_heap
run global heap
collector tha race
collector enable
continue
collector print races
collector disable
continue
END
expect_text out "1 counter +read +$(at peek)"
expect_races test.1.er 1
# The second race is the sanitizer's to tell again.
expect_between "the sanitizer's own reports" "$(grep -c 'WARNING: ThreadSanitizer' out)" 1 1
expect_text out 'SUMMARY: .* in depositor'

printf '%s\n' 'break main' run 'collector tha race' 'collector enable' >script.gdb
expect_error 'only if it was built with -fsanitize=thread' dwell gdb -batch -x script.gdb ./debuggee

# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_attach
./racer wait heap >out 2>errors &
target=$!
end_with_test $target
is_waiting() {
	grep -q nanosleep "/proc/$target/wchan" || [[ $(cut -d ' ' -f 1 "/proc/$target/syscall") == 230 ]]
}
wait_until is_waiting
start_agent dwell collect -r race -o attached.er -P $target
touch go
wait $target || true
end_agent
expect_races attached.er 1
expect_no_text errors WARNING
