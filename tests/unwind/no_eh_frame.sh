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

# expect_guesses LOW HIGH: how many walks of the stripped program needed a guess.
expect_guesses() {
	step ./unwind_chain
	expect_complete copied 100
	expect_between "the number of guesses" "$(count copied guessed)" "$1" "$2"
}

# A separate debug file serves as well, unless it is of another build.
for id in none sha1; do
	link=("-Wl,--build-id=$id")
	step_chain -g -O0 -fno-omit-frame-pointer
	objcopy --only-keep-debug unwind_chain other.debug
	step_chain -g -fno-omit-frame-pointer
	objcopy --only-keep-debug --compress-debug-sections unwind_chain chain.debug
	objcopy --strip-all --add-gnu-debuglink=chain.debug unwind_chain
	expect_guesses 0 0
	mv chain.debug right.debug
	mv other.debug chain.debug
	expect_guesses 11 1000
done
id=$(readelf -n unwind_chain | awk '/Build ID/ { print $3 }')
mkdir -p "store/.build-id/${id:0:2}"
mv right.debug "store/.build-id/${id:0:2}/${id:2}.debug"
DWELL_DEBUG_PATH=$PWD/store expect_guesses 0 0

for level in -O0 -O2; do
	step_chain -g0 "$level" -fno-omit-frame-pointer
	expect_complete copied 100
	(($(count copied guessed) > 10)) || fail "guesses are not flagged"
done

# With neither, a stack may be cut but must not be false.
step_chain -g0
