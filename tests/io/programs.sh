#!/bin/bash
# The bytes of real programs are those of their files, and C++ streams and locks are seen.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/io/lib.sh
. "$DWELL_SOURCE/tests/io/lib.sh"
head -c 3000000 /dev/zero >big
dwell collect -p off -i on -o cat.er sh -c 'cat big | cat >piped; sort piped -o sorted'
expect_io cat.er '/big$' '3000000 * 0 0 *'
expect_io cat.er '^pipe:' '3000000 * 3000000 * *'
expect_io cat.er '/piped$' '3000000 * 3000000 * *'
expect_io cat.er '/sorted$' '0 0 3000001 * *'

require_program c++
c++ -O2 -g -pthread -o waits_cxx "$DWELL_SOURCE/tests/targets/waits_cxx.cc"
dwell collect -i on -s all -o cxx.er ./waits_cxx >length
expect_io cxx.er '/stream$' '100000 * 100000 * 0'
expect_io cxx.er '/length$' '0 0 6 1 0'
dwell print -lock_list cxx.er >report
expect_text report ' mutex +shop::till\.guard$'
