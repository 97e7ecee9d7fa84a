#!/bin/bash
# The pages of exact counts.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

build modelled -nostdlib -static
dwell collect -c static -o static.er ./modelled 2>err
open_view ifreq static.er
see ' 14 .* no operation'
keys W
see ' 3 +1 +3 .* modelled'
keys q
see 'status 0'
