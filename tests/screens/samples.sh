#!/bin/bash
# Samples, usage, statistics and index objects show their numbers, and filter to a selection.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

generate run.er <<'END'
point 0 0 0
thread 1 0
user 1000 main,load
point 1000 1000 1048576 loaded
thread 2 1
user 750 worker,crunch
lock 2250 worker,join
point 4000 1750 3145728
system 1000 worker,save
point 5000 1750 2097152
END
export NO_COLOR=1
printf '%s\n' 'indxobj_define Halves "TSTAMP / 2500000000"' \
	'tabs samples:usage:statistics:Threads:CPUs:Seconds:Processes:Halves' >.er.rc
open_terminal 'dwell view run.er'
see '^ 100% #{11} L{11} s{11}$'
see '^ +loaded$'
keys l
see 'sample 2, 1\.000 s to 4\.000 s'
see '# user +750 ms +25\.0%'
see 'L lock +2\.25 s +75\.0%'
keys x
see '^ 100% #{14,15}L{43,45}s{14,15}$'
keys Space l f
see 'Only +samples 2 to 3'
keys 4
see '^>1\.750 100\.00 .*<Total>'

keys u 2
see '^ CPU +100% '
see '^ Resident +1\.00 MiB '
keys l
see '^ CPU +25% '
see '^ Resident +3\.00 MiB '
keys x
see 'Not recorded'
keys 3
see 'User CPU time: +1\.750 s'

resize 200 50
keys 5 j
see '^>1\.750 +63\.64 +#+.* CPU 1$'
keys f 4
see 'Only +CPU 1'
see '^ 1\.750 100\.00 .*Thread 2'
keys u 6
see '0\.750 +27\.27 .*Second of execution 1$'
keys 7
see '2\.750 100\.00 .*PID 4242'
keys 8 G
see '^>1\.000 +36\.36 .*Halves 1$'
keys f
see '1\.000 100\.00 .*<Total>'
