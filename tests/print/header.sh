#!/bin/bash
# The header and sample reports show what was stored, and users' text stays text.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

generate test.1.er <<END
point 0 100 4096
user 3 main
user 1 <Truncated-stack>,deep
point 1000 350 8192
point 1500 400 2048 phase$(printf '\033')[2J one
warning the ring was small
END
printf 'first note\r\nsecond note' >test.1.er/notes

dwell print -header test.1.er >header 2>warnings
[[ $(head -n 2 header) == $'first note\nsecond note' ]] || fail "the notes do not come first"
expect_text header "Target command: +\./demo 'two words'$"
expect_text header 'Started: +2023-11-14 22:13:20 UTC$'
expect_text header 'profile timer: +1m$'
expect_text header 'Exit code: +0$'
expect_text header 'Warning: +the ring was small'
expect_text header '2 samples, 0 lost, 50\.0% truncated'
expect_text warnings '^dwell print: warning: test.1.er: the ring was small$'
for id in all 1; do
	dwell print -header "$id" test.1.er | cmp - header
done

dwell print -sample_list test.1.er | head -n -3 >list
expect_output cat list <<'END'
Exp Sel Total
=== === =====
  1 1-2     2
END

dwell print -sample_detail test.1.er | sed -n '/^Sample 2/,/^$/p' >detail
expect_output cat detail <<'END'
Sample 2
  Label:              phase\x1b[2J one
  Ended by:           manual
  Start time:         1.000 s
  End time:           1.500 s
  Duration:           0.500 s
  User CPU time:      0.050 s
  Resident set (RSS): 2048 bytes

END
