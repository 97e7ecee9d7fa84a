#!/bin/bash
# Work that lasts is announced, and cancelling it leaves no wrong number behind.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

generate large.er <<<$'thread 1 0\nrandom 300000 150000'
open_view functions large.er
see 'q quit'

# This lasts until the test ends it.
mkfifo commands
keys : 'script commands' Enter
exec 3>commands
see '^ Working\.\.\.$'
echo 'sort e.totalcpu' >&3
exec 3>&-
see 'Current Sort Metric'

# Esc cancels the view or, if that is ready, leaves it.
for key in L T O; do
	keys : 'view nothing' Enter
	see "no view 'nothing'"
	keys $key Escape
	see '^ ([Cc]ancelled|.*q quit.*Enter callers)'
	keys $key
	unsee Cancelled
	see 'q quit'
	keys 1 Home
	see '^.300\.000 100\.00 +300\.000 100\.00 .*<Total>'
done
keys L End
see '^ 300\.000 s 100\.00%'
