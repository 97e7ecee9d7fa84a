#!/bin/bash
# Code without .eh_frame unwinds through .debug_frame, or else by guesses that are flagged.
# shellcheck source=tests/unwind/lib.sh
. "$DWELL_SOURCE/tests/unwind/lib.sh"

step_chain() {
	build unwind_chain -DCHAIN -c -fno-asynchronous-unwind-tables "$@"
	mv unwind_chain chain.o
	build unwind_chain chain.o -Wl,-z,now "${link[@]}"
	step ./unwind_chain
}

for compression in none zlib; do
	link=("-gz=$compression")
	step_chain -g
	expect_complete copied 100
	(($(count copied guessed) == 0)) || fail "guessed in spite of .debug_frame"
done

for level in -O0 -O2; do
	step_chain -g0 "$level" -fno-omit-frame-pointer
	expect_complete copied 100
	(($(count copied guessed) > 10)) || fail "guesses are not flagged"
done

# With neither, a stack may be cut but must not be false.
step_chain -g0
