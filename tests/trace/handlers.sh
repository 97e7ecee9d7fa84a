#!/bin/bash
# A signal handler may make traced calls in the middle of one, and may jump out of it.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/trace/lib.sh
. "$DWELL_SOURCE/tests/trace/lib.sh"

build traced_hazards
trace handlers -p off ./traced_hazards handlers
expect_exact handlers
expect_calls handlers "$(said handlers.out handled)" ';map_a_page;[_a-z]*mmap(64)?$' heapmapcnt

trace escapes -p off ./traced_hazards escapes
expect_calls escapes 1000 '^_start;.*;escapes;counted;malloc$'
expect_no_text escapes.err 'wrote over'
