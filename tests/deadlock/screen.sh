#!/bin/bash
# The overview points to the deadlocks, which unfold to locks and stacks, and lead to the source.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"
build deadlocks
dwell collect -r deadlock -o two.er ./deadlocks in-turn '+a >b -b -a' '+b >a -a -b' 2>log

open_view overview two.er
see 'Threads deadlock, or could'
keys q
see 'status 0'
open_view deadlocks two.er
see 'Deadlocks: 0 actual, 1 potential'
see 'Deadlock #1 \(potential\) on a and b'
see 'Thread 3 wanted a'
keys Down Enter
see 'take_early'
keys Down Down Enter
see 'CHECK\(!pthread_mutex_lock'
