#!/bin/bash
# The address space at each sample point: sizes, growth and page maps, also of a terabyte.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/faults/grow.bash
. "$DWELL_SOURCE/tests/faults/grow.bash"
build pages
PATH=$PWD:$PATH

touch go{1..3}
pages grow >out || skip 'a terabyte cannot be reserved'
record_growth kept ''
dwell print -addrspace -pagemap 0x200000001000 kept.er >report
expect_text report '^ *1 +1 .* 0x200000000000 +16384 +4096 +[0-9]+ +4096 +0 rw-p \[anon\]'
expect_text report '^ *1 +2 .* 0x200000000000 +16384 +6144 +\+2048 '
expect_text report '^ *1 +2 .* 0x300000000000 +1073741824 +4096 +\+4096 '
expect_text report '^ *1 +3 .* 0x200000000000 +0 +0 +-6144 .*\(unmapped\)'
expect_text report '^ *1 +1 .*\[stack\]'
expect_text report '^ *1 .*\|#{16}\.{48}\|'
expect_text report '^ *2 .*\|#{16}\.{16}\+{16}\.{16}\|'
expect_text report '^ *3 .*\| {64}\|'
expect_between 'bytes on disk' "$(find kept.er -maxdepth 1 -type f -exec cat {} + | wc -c)" 1 100000
dwell print -sample_select 2 -addrspace kept.er >report
expect_no_text report '^ *1 +[134] '
expect_error "no segment has the address or name 'nothing'" dwell print -pagemap nothing kept.er
dwell print -faults kept.er >report
expect_text report 'has no page fault data'

# Without soft-dirty bits, what was modified since the last point is unknown and not zero.
record_growth cleared '--pagebits clear'
dwell print -addrspace cleared.er >report
expect_text report '^ *1 +2 .* 0x200000000000 +16384 +6144 +\+2048 +2[0-9]{3} +(2304|unknown) '

record_growth own '--pagebits clear' /proc/self/clear_refs
expect_text own.err 'uses? its own page bits'
dwell print -addrspace own.er >report
expect_text report 'running totals'
