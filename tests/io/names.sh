#!/bin/bash
# A descriptor has the name of what it stands for at the time, however it came by it.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/io/lib.sh
. "$DWELL_SOURCE/tests/io/lib.sh"
build io_calls

as_user true
as_user dwell collect -i on -o names.er ./io_calls names >./8
for size in 0 1 2 3 4 5 6 7 8; do
	expect_io names.er "/$size\$" "0 0 $size * 0"
done
rm -f [0-8]

# Its files change during a pause, and while tracing is off.
./io_calls late &
target=$!
end_with_test $target
wait_until test -e d1
dwell collect -P $target -i on -o late.er 2>messages &
collect=$!
end_with_test $collect
wait_until dwell ctl $target status >answer 2>&1
turn=0
for command in pause resume 'iotrace off' 'iotrace on'; do
	touch g$((++turn))
	wait_until test -e d$((turn + 1))
	# shellcheck disable=SC2086
	dwell ctl $target $command
done
touch g5
wait $collect
expect_io late.er '/[135]$' '0 0 9 3 0'
expect_io late.er '/[24]$' '0 0 0 0 0'
expect_io late.er '/early$' '0 0 3 3 0'
