#!/bin/bash
# At every instruction of a program and of libc, an address that is given is the true one.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/data/lib.sh
. "$DWELL_SOURCE/tests/data/lib.sh"
require_decoder

# check FLAG...
check() {
	build operands "$@"
	"$DWELL_BUILD/tests/data/stepper" ./operands >steps
	expect_text steps '^wrong 0$'
	expect_between 'exact addresses' "$(said steps exact)" 500 1e9
	expect_between 'overwritten ones' "$(said steps overwritten)" 1 "$(said steps exact) / 4"
	expect_between 'branch targets' "$(said steps branchtarget)" 1 "$(said steps exact)"
	expect_between 'thread-local ones' "$(said steps threadlocal)" 16 1e9
}

check
check -O0 -fno-omit-frame-pointer -fno-pie -no-pie
