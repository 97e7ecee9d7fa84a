#!/bin/bash
# Flame graphs have the right widths and numbers, keep their place, and compare experiments.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

generate old.er <<-END
	user 6000 main,solve,kernel
	user 1990 main,solve
	user 1990 main,load,kernel
	user 20 main,tiny,$(seq -s, -f f%g 100)
END
export NO_COLOR=1
open_view flame old.er
see '^\[load.{10}\]\[solve.{57}\]$'
see '^ 10\.000 s 100\.00%  itself 0 s 0\.00%  1 narrow callee 0\.20%'
keys Up Enter
see '^>solve.{73}\]$'
see '^ 7\.990 s 79\.90%  itself 1\.990 s 19\.90%'
keys r Up
see '^>kernel.{52}\]$'
see 'zoomed to 79\.90%'
keys 0 / kernel Enter n
see '^>\*kernel.{7}\]\[\*kernel'
see 'matched 79\.90%'
keys Down '}' '}' Enter '*'
see '^>f100.{74}\]$'
resize 200 50
see '^\[f60.{195}\]$'
resize 80 24

for name in a b; do
	generate $name.er <<-END
		user 1 main,same
		repeat 99
		user 1 main,$name,leaf
		repeat 299
	END
done
open_view experiment_list a.er
see 'Add another'
keys + Enter
see 'Added b\.er'
keys C
see '^ 0\.300 +0\.300 +0\. +x +1\.000 .* leaf$'
keys x
see 'compare on'
keys A x
see 'summed, not compared'
keys D
see '^\[-a.{26}\]\[\+b.{26}\]\[same'
keys Up
see '^ 0\.300 s -> 0 s  -0\.300 s  gone'
resize 200 50
keys x
see '^.\+b.{146}\]\[same'
keys C
see ' 0\.300 +0\. +-0\.300 +x +0\.000? +\* +a$'
keys E -
see 'Add another'
unsee 'a\.er'
keys -
see 'nothing would be left'

# A name is coloured only by a change that is on the screen.
generate asleep.er <<<$'user 1 main,same\nrepeat 99\nsleep 1 main,same\nrepeat 299'
generate awake.er <<<$'user 1 main,same\nrepeat 99'
is_coloured() {
	in_tmux capture-pane -e -p | grep -aq $'\033\\[3[0-8][0-9;]*msame'
}
resize 80 24
echo $'tabs compare\ndmetrics e.totalcpu:i.totalcpu:e.total' >.er.rc
open_terminal 'env -u NO_COLOR dwell view awake.er asleep.er'
see ' same$'
! is_coloured || fail "coloured by a column that is scrolled away"
keys Right Right Right Right
wait_until is_coloured
