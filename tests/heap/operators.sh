#!/bin/bash
# Every new and delete counts once, also with exceptions and a new-handler. Of a program that
# prints, throws and frees in a static destructor, only the true leak is listed.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/heap/lib.sh
. "$DWELL_SOURCE/tests/heap/lib.sh"

build_cxx heap_operators
dwell collect -H on -p off -o cxx.er ./heap_operators >out
expect_text out '^refused'
expect_cxx_calls cxx.er
expect_heap 1 cxx.er heapleakcnt ';main;leaky;operator new\[\]'
(($(heap_sum cxx.er heapalloccnt . 'HOWNER == runtime') >= 2)) || fail "no blocks of stdio and libstdc++"
