#!/bin/bash
# Tracing reaches the threads of a running process, and lets go of them however it ends.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/fpe/lib.sh
. "$DWELL_SOURCE/tests/fpe/lib.sh"

has_both() {
	[[ $(total "$1.er" fpe 2>/dev/null) == 2 ]]
}

build fpe_habits -lm
for ending in off interrupt death; do
	rm -f ready go counted counted2 end
	./fpe_habits attached >$ending.out &
	target=$!
	end_with_test $target
	wait_until test -e ready
	dwell collect -P $target --fpe on -o $ending.er 2>$ending.err &
	collect=$!
	end_with_test $collect
	touch go
	wait_until test -e counted -a -e counted2
	wait_until has_both $ending
	case $ending in
	off) dwell ctl $target fpetrace off ;;
	interrupt) kill -TERM $collect && { wait $collect || true; } ;;
	death) kill -KILL $collect && { wait $collect || true; } ;;
	esac
	touch end
	wait $target
	expect_no_text $ending.out 'still unmasked'
	[[ $ending != off ]] || wait $collect
	expect_count "the total after $ending" "$(total $ending.er fpe)" 2
done

rm -f ready go counted end
dwell collect --fpe on -y SIGUSR2 -o paused.er ./fpe_habits paused >paused.out 2>paused.err &
collect=$!
end_with_test $collect
wait_until test -e ready
dwell ctl paused.er resume
touch go
wait_until test -e counted
dwell ctl paused.er fpetrace off
touch end
wait $collect
expect_text paused.out '^masked 1'
expect_text paused.err ', 1 floating-point exception'
expect_count "the total after a pause" "$(total paused.er fpe)" 1
