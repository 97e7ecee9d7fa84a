#!/bin/bash
# collector list, print and whoalloc answer from the data up to this stop, also under MI.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
require_perf_events

build observed
hot=$(grep -n 'the hot line' "$DWELL_SOURCE/tests/targets/observed.c" | cut -d: -f1)
cat >start.gdb <<'END'
set debug-file-directory
collector archive off
collector heaptrace on
collector enable
break checkpoint
run heap
END
debug ./observed -x start.gdb <<END
set listsize 2
collector list observed.c:$((hot - 2)),$hot
collector list
collector whoalloc kept
collector whoalloc dropped->name
continue
collector whoalloc (long) dropped | 1
collector print filters 'FNAME("acq.*") SOME IN USTACK' -limit 9 -printmode , -metrics e.heapallocbytes -sort e.heapallocbytes -functions
collector print filters THRID == 1 && CPUID >= 0 && TSTAMP < 0
collector view
complete collector who
END
expect_text out "^## +0\.0[0-9]+ .* $hot +spin_ms\(60\)"
expect_text out " 2 +1338 .* $((hot + 1)) +acquire\(\);"
expect_text out 'at the start of a live block.* Bytes = 1234'
expect_text out ' 4 bytes inside a live block.* Bytes = 104'
expect_text out ' 1 byte inside a freed block'
expect_text out '^ +release, line'
expect_text out '^"1338","malloc"'
expect_text out 'filtered by THRID == 1 && CPUID >= 0 && TSTAMP < 0'
expect_text out 'no terminal for the analyzer'
expect_text out '^collector whoalloc$'

dwell gdb -q -i=mi ./observed >out 2>err <<END
1-interpreter-exec console "collector list"
2-interpreter-exec console "source start.gdb"
3-interpreter-exec console "collector list observed.c:$hot"
4-interpreter-exec console "collector whoalloc kept"
5-interpreter-exec console "collector list nowhere"
6-interpreter-exec console "collector whoalloc nothing"
7-interpreter-exec console "collector print csingle nobody"
8-interpreter-exec console "collector view now"
END
expect_text out '^1\^error.*nothing has been recorded'
expect_text out "^~\"## .* $hot +spin_ms"
expect_text out '^~".*Bytes = 1234'
expect_text out '^5\^error,msg="Function \\".*nowhere.*\\" not defined'
expect_text out '^6\^error,msg="No symbol \\"nothing\\"'
expect_text out "^7\\^error.*no function 'nobody'"
expect_text out '^8\^error.*usage: collector view'
