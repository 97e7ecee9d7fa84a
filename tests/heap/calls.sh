#!/bin/bash
# Every C function is counted once, under its own name; leaks hold under filters; mappings and the
# blocks that libc keeps are apart; constructors and destructors of libraries are seen.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/heap/lib.sh
. "$DWELL_SOURCE/tests/heap/lib.sh"

build heap_library -shared -fPIC
build heap_calls -Wl,--no-as-needed "$PWD/heap_library"
dwell collect -H on -o c.er ./heap_calls >out 2>err
expect_no_warning err

expect_c_calls c.er
expect_blocks c.er library_begins 2 333 1 111
expect_heap 1 c.er heapalloccnt ';main;plain;[_a-z]*calloc$'
expect_heap 7 c.er heapleakcnt ';leaky_through_libc;'
expect_heap 0 c.er heapleakcnt ';(served_by_libc|threaded);'
(($(heap_sum c.er heapalloccnt ';served_by_libc;' 'HOWNER == runtime') > 10)) || fail "libc keeps nothing"

expect_heap 1000 c.er heapleakbytes ';leaky;' 'HSIZE >= 1000'
expect_heap 234 c.er heapleakbytes ';leaky;' 'HTYPE == realloc'
expect_heap 2 c.er heapalloccnt ';leaky;' 'HLEAKED > 0'
expect_heap 3 c.er heapmapcnt ';mapped;'
