#!/bin/bash
# The pages of files and of the address space show what a real process did.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

printf %3000s x >'in "quotes"'
# shellcheck disable=SC2016 # for the target
dwell collect -p off -F off -i on --addrspace on -o a.er \
	bash -c 'read -r _ <"$0"; echo >out; dwell ctl $$ sample record; :' 'in "quotes"'
open_view ioactivity:addrspace a.er
keys /quotes Enter
see '^> .* 2.93 KiB +0 .*quotes"$'
keys Enter
see 'Call stacks sorted by I/O time, of '
see ' 2.93 KiB .*<Total>'
screen_lacks 'Written|Only' || fail "$(cat screen)"
keys BSpace f
see 'Only '
unsee '/out$'

keys u 2 '/^\[stack' Enter
see '4.00 KiB a cell: \[stack\]'
keys Enter
see '^ 0x[0-9a-f]+, 4.00 KiB: '
keys End
see '4.00 KiB: about 4.00 KiB resident'
keys r q
see 'status 0'
