#!/bin/bash
# The key i folds inlined functions into their callers, also across a reload, and back.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/names/dwarf_lib.sh
. "$DWELL_SOURCE/tests/names/dwarf_lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

link_program program -g one.c two.c
record program
open_view functions program.er
see '^>0\.002 100\.00 .* inner \[inlined\]'
keys i
see 'part of their callers'
expect_text screen '0\.001 +50\.00 +0\.001 +50\.00 .* main'
keys r
see 'q quit'
expect_no_text screen inner
keys i
see 'outer \[inlined\]'
keys q
see 'status 0, modes kept'
