#!/bin/bash
# The analyzer goes from data objects to members and cache lines, and to who touches one.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/data/lib.sh
. "$DWELL_SOURCE/tests/data/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"
generate_misses a.er

open_view data_objects a.er
see '451 +45.10 .*hot_table'
keys x
see '400 +40.00 +0 +20 +4 +stats.hot: int'
keys x
see '305 +30.50 .*0x4000'
keys x
see '509 +50.90 .*0x4000'

open_view data_objects a.er
see 'second \+ 0x40'
keys Down Down Enter
see '300 +100.00 .*second \+ 0x40'
unsee hot_table
