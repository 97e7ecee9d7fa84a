#!/bin/bash
# Behind a user's exec-wrapper the program is still the founder, and gets the wrapper's settings.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
require_perf_events

number=0
for wrapper in "env A='b c' D=e" "env -u HOME A='b c'"; do
	number=$((number + 1))
	debug ./debuggee <<END
set exec-wrapper $wrapper
collector store experiment wrapped$number.1.er
collector follow off
collector enable
run
run inspect
collector disable
show exec-wrapper
END
	expect_phases wrapped$number.1.er before_main first second third
	dwell print -header wrapped$number.1.er >header
	expect_text header '/debuggee'
	expect_no_text header '\benv\b'
	expect_text out '^has variable A=b c$'
	expect_text out "programs is \"$wrapper\""
done
expect_no_text out '^has variable HOME='
