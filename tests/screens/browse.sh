#!/bin/bash
# The function list and callers-callees are drawn, and the keys lead through them.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

generate_example test.1.er
open_terminal 'dwell view'
expect_screen <<'END'
  Functions  Callers-callees              test.1.er: perf engine, 1 ms interval
 Excl. Total   Incl. Total    Name
 CPU        v  CPU
  sec.      %   sec.      %
 4.000 100.00  4.000 100.00   <Total>
>3.000  75.00  3.000  75.00   kernel
 0.500  12.50  3.500  87.50   solve
 0.500  12.50  0.500  12.50   load
 0.      0.    4.000 100.00   main

 5 samples, 0 lost, 0.0% truncated; sampled 100.0% of 4.000 s CPU
 ? help  q quit  Enter callers  Tab view  / search  s sort  m metric        2/5
END

keys Down Enter
expect_screen <<'END'
  Functions  Callers-callees              test.1.er: perf engine, 1 ms interval
 Attr. Total    Name
 CPU         v
  sec.      %
--------------- Callers --------------------------------------------------------
 3.500 100.00   main
--------------- Function (its own share) ---------------------------------------
>0.500  14.29  *solve
--------------- Callees --------------------------------------------------------
 3.000  85.71   kernel

 5 samples, 0 lost, 0.0% truncated; sampled 100.0% of 4.000 s CPU
 ? help  q quit  Enter re-centre  Tab view  b back  s sort  m metric        2/3
END

keys k Enter
see '^>.*\*main'
keys G Tab
see '^>0\.500  12\.50  0\.500  12\.50   load'
keys b b
see '\*solve'
keys BSpace
see '^>0\.500  12\.50  3\.500  87\.50   solve'

keys s
see 'Sorted by Inclusive Total CPU Time'
see '^>.* main'
keys s S
see 'Sorted by Name, reversed'
see '^>.* solve'
keys / L O A
see '^>.* load'
keys x
see 'no match'
keys Escape
see 'q quit'
see '^>.* solve'
keys / n Enter n
see '^>.* kernel'
keys '?'
see 'Help: press any key'
keys x
see 'q quit'

generate test.1.er/_f1.er <<<'user 9000 newcomer'
keys r
see newcomer
see '^>.* kernel'
keys q
see '^status 0, modes kept'

generate long.er < <(echo 'random 2000 300' && echo "user 900 head$(printf '_%.0s' {1..60})tail")
open_terminal 'dwell view long.er'
see 'head_+>$'
keys Right Right
see ' _+tail$'
keys Left Left NPage
see ' 20/[0-9]+$'
keys PPage
see '^>.* head'
