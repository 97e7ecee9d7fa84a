#!/bin/bash
# The timeline shows states, marks and points where they were, steps through events, and filters.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

# At 80 columns the 67 of the plot take 100 ms each, and a nanosecond.
generate run.er <<'END'
point 0 0 0
thread 1 0
user 2000 main,load
point 2000 2000 0 loaded
lock 1000 main,join
cause 4
point 3050 2000 0
cause 5
point 4050 2000 0
at 4050
system 2650 main,save
cause 6
point 5050 2000 0
thread 2 1
at 1000
sleep 1000 worker,nap
user 1000 worker,crunch
at 1550
event heap 0 worker,grow,malloc HSIZE=48 HVADDR=0x1000 HBLOCK=1
event heap 0 worker,shrink,free HTYPE=free HSIZE=48 HVADDR=0x1000 HBLOCK=1
END
export NO_COLOR=1
open_view timeline:functions run.er
see '^>1 thread   X#{19}L{10}/{10}s{27}$'
see '^ 2 thread   \| {8}_{11}#{10}/{10}$'
see '^   heap     \| {14}\* '
see '^ samples    , +loadedv +P +R +!$'
see '# user 100% +s system +L lock +_ sleep +/ paused +! debugger'
see 'clock, thread 1 at 0\.000000 s, CPU 0'
see 'EVT_TIME 2\.00 s +main'

keys '*'
see '^ 2 thread \+ '
unsee '^   heap'
keys .
see 'MSTATE +lock +join'
keys j j ,
see 'HTYPE +free +free'
keys ,
see 'HTYPE +malloc +malloc'
see 'HSIZE +48 bytes +grow'
see 'HVADDR +0x1000 +worker'
keys ,
see 'This row has no earlier event'
keys Enter j f
see 'Only +under grow'
keys u Escape
see '^>  heap'
keys f
see 'Only +thread 2'
keys u

# From one point to the next: the rest stays in sight, and other views have only the interval.
keys g ^ '}' Space '}' Space
see 'Only +2\.000 s to 3\.050 s'
see '^>1 thread   #{19}'
keys 2
see '^.1\.000 +100\.00 .*<Total>'
keys T Space ^ Space
see 'Only +0\.000 s to 3\.050 s +u undo'
resize 200 50
keys z
see '^>1 thread   X#{120,123}L{61,65}'
keys q
see 'status 0'

# Summed events come apart again on zooming in, and the busiest thread of many is first.
{
	for thread in {1..776} {778..1000}; do
		printf 'thread %d 0\nat 0\nsleep 30000 worker,nap\n' "$thread"
	done
	printf 'thread 777 0\nat 0\nuser 1 main,early\nrepeat 19999\n'
	printf 'lock 1 main,blip\nuser 1 main,late\nrepeat 9998\npoint 20000 0 0\n'
} | generate many.er
open_view timeline many.er
see '^>777 thread +X#{180}'
keys '}' + + + + + + + +
see '^>777 thread +#+XL?#+$'
keys h h h h h h h h h h
see '^>777 thread +#+X#+L{1,2}#+$'
keys '}'
see 'MSTATE +lock +blip'
keys .
see 'MSTATE +user +late'
keys / '^999 ' Enter
see '^>999 thread +_+X_+$'
