#!/bin/bash
# Allocations, frees, bytes and what is in use at exit are exactly valgrind's.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/heap/lib.sh
. "$DWELL_SOURCE/tests/heap/lib.sh"

require_program valgrind
build heap_library -shared -fPIC
build_cxx heap_operators -Wl,--no-as-needed "$PWD/heap_library"

# figure LABEL N: the Nth number on that line of valgrind's summary.
figure() {
	grep "$1" summary | cut -d : -f 2 | tr -d , | grep -Eo '[0-9]+' | sed -n "$2p"
}

valgrind --run-libc-freeres=no --run-cxx-freeres=no --log-file=summary ./heap_operators safe >out
dwell collect -H on -p off -o v.er ./heap_operators safe >out
expect_heap "$(figure 'total heap usage' 1)" v.er heapalloccnt
expect_heap "$(figure 'total heap usage' 2)" v.er heapfreecnt
expect_heap "$(figure 'total heap usage' 3)" v.er heapallocbytes
kept=$(heap_sum v.er heapallocbytes . 'HOWNER == runtime')
expect_heap $(($(figure 'in use at exit' 1) - kept)) v.er heapleakbytes
