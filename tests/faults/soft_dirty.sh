#!/bin/bash
# On a kernel that has soft-dirty bits and no PAGEMAP_SCAN, a user sees which pages were modified.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/guest/lib.sh
. "$DWELL_SOURCE/tests/guest/lib.sh"
build pages
guest_add /opt pages
cp "$DWELL_SOURCE/tests/faults/grow.bash" root/opt

guest_run <<'END'
user grow '. /opt/grow.bash; record_growth dirty "--pagebits clear -A off"'
END
cd home
expect_status grow 0
dwell print -addrspace -pagemap 0x200000000000 dirty.er >report
expect_text report '^ *1 +2 .* 0x200000000000 +16384 +6144 +\+2048 +[0-9]+ +2304 '
expect_text report '^ *2 .*\|M#{15}\.{16}m{16}\.{16}\|'
# Page by page, a terabyte takes too long.
expect_text report '^ *1 +2 .* 0x300000000000 +1073741824 +4096 +\+4096 +[0-9]+ +(unknown|4096) '
