#!/bin/bash
# The overview has the right numbers and advice, and its lines lead to views with the right metric.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

generate test.1.er <<'END'
user 600 _start,__libc_start_main,main,parse,parse,lex
system 200 _start,__libc_start_main,main,load
user 200 <Truncated-stack>,lex
sleep 3000 _start,__libc_start_main,main,nap
event sync 10 _start,__libc_start_main,main,take EVT_TIME=250000000
warning the clock was slow
END
open_view overview:functions
see 'Where the time went: 4\.000 s'
see 'User CPU +0\.800 s +20\.0% .*System CPU +0\.200 s +5\.0%'
see 'Sleep +3\.000 s +75\.0%'
see '^>. The program mostly waited: 1\.000 s of CPU in 4\.000 s'
see 'lex alone has 80%'
see '33% of the stacks are truncated'
see '0\.800 s +80\.0% #+ +main$'
see '0\.600 s +60\.0% #+ +> @ parse$'
expect_no_text screen _start

resize 200 50
see 'Look at next.*Hot path'
see 'Locks +0\.250 s in all'
see '! the clock was slow'
keys Enter
see '^>3\.000 +75\.00 .* nap$'
keys O
see '3\.000 s +75\.0% #+ +nap'
click 45 6
see '>ss System CPU'
keys Enter
see '^.0\.200 100\.00 +0\.200 100\.00 .* load'
keys O / '^load' Enter Enter
see 'with its callees 0\.200 s, 100% of all'

generate heap.er <<'END'
event heap 1000 main,grab HTYPE=malloc HSIZE=100 HVADDR=0x1000 HBLOCK=1
event heap 1000 main,tidy HTYPE=doublefree HSIZE=8 HVADDR=0x4000 HBLOCK=2
END
open_view overview heap.er
see '^>! 1 heap error'
see '! 100 bytes in 1 block leaked'
see 'Heap +1 allocation, 100 bytes in all, 100 bytes not freed, 1 error'
keys Enter
see 'double free'

generate empty.er </dev/null
open_view overview empty.er
see '^>. No event has the chosen metric'
