# Sourced by the tests of control, after tests/lib.sh. Builds ./steered.
# shellcheck shell=bash

build steered "$DWELL_BUILD/libcollectorAPI.a"

# start COMMAND...: run it in the background as $job. It runs ./steered, which is $target.
start() {
	rm -f orders
	mkfifo orders
	: >answers
	"$@" <orders >answers 2>messages &
	job=$! orders=0
	end_with_test $job
	exec 9>orders
	order pid
	target=$(said answers pid)
	end_with_test "$target"
}

# order SCENARIO: and wait until it is done.
order() {
	echo "$1" >&9
	wait_until grep -q "^done $((++orders))\$" answers
}

finish() {
	exec 9>&-
	wait "$job" || fail "status $?: $(cat messages)"
}

# expect_kept EXPERIMENT FUNCTION...: of steered's functions it holds these, once, and no other.
expect_kept() {
	local experiment=$1 name time
	shift
	for name in kept_first kept_second dropped_first dropped_second; do
		time=$(inclusive "$experiment" $name)
		if [[ " $* " == *" $name "* ]]; then
			expect_measured "$name in $experiment" "$time" 50e6 120e6
		else
			expect_between "$name in $experiment" "$time" 0 0
		fi
	done
}

# points EXPERIMENT REGEX: how many lines about its sample points match.
points() {
	dwell print -sample_detail all "$1" 2>/dev/null | grep -cE -- "$2" || true
}

# is_in_state PID paused|recording
is_in_state() {
	[[ $(dwell ctl "$1" status) == *" is $2 "* ]]
}
