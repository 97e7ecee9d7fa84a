#!/bin/bash
# `tha` opens on the races, and the dual source follows the cursor through both stacks.
# shellcheck source=tests/races/lib.sh
. "$DWELL_SOURCE/tests/races/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"
build_sanitized racer gcc || skip 'ThreadSanitizer does not work here'
record two.er ./racer global heap
ln -s "$DWELL_BUILD/dwell" tha

open_terminal './tha two.er'
see 'Data races: 2, from 2 reports by ThreadSanitizer'
see 'Race #1 on counter'
keys K
see 'sink = counter; .* RACE peek'
see 'counter = 1; .* RACE bump'
keys Down Enter Down Down
see '## .* peek\(\);'
see 'RACE bump'
resize 200 50
keys End
see 'RACE deposit.*RACE deposit'
keys q
see 'status 0'
open_view overview two.er
see 'Threads race for data'
