#!/bin/bash
# An injection that finds no safe point, or hangs on a lock, gives up and leaves the target sound.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
build stubborn

# gives_up MODE MESSAGE
gives_up() {
	start_target ./stubborn "$1"
	expect_error "$2" dwell collect --engine=signal -o "$1.er" -P "$target" -t 0.1
	wait_until is_free "$target"
	touch go
	wait_until test -e 'done'
	dwell collect --engine=signal -o "$1.later.er" -P "$target" -t 0.1
	end_target
}

gives_up alone 'no thread came to a safe point'
gives_up company 'dlopen did not return in time'
