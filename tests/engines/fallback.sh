#!/bin/bash
# Where perf is denied, another engine takes over and says so. ptrace takes static programs.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build deny
build shares -static

for errnum in 13 2 38; do
	DENY_ERRNO=$errnum as_user ./deny perf dwell collect -o "$errnum.er" ./shares 300 >out 2>messages
	expect_text messages 'Using the ptrace engine.*perf'
	expect_text <(dwell print -header all "$errnum.er") 'using the ptrace engine.*perf'
	expect_near fifty "$(folded_sum "$errnum.er" '^_start;.*;main;work;fifty')" "$(said out fifty)" 15
done
expect_error 'perf engine: ' ./deny perf dwell collect --engine perf touch ran
expect_error 'ptrace engine: ' ./deny ptrace dwell collect --engine ptrace touch ran
[[ ! -e ran ]] || fail 'the program ran unrecorded'
