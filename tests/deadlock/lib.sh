# Sourced by the tests of deadlock detection. tests/targets/deadlocks.c says what scripts mean.
# shellcheck shell=bash source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build deadlocks

# cycles EXPERIMENT: for each thread of each deadlock, TYPE:HELD>WANTED; sorted, on one line.
cycles() {
	dwell print -printmode , -deadlocks "$1" 2>/dev/null | tr -d '"\r' |
		awk -F , '$1 ~ /^[0-9]+$/ { print $2 ":" $5 ">" $8 }' | sort | paste -s -d ' '
}

# expect_cycles EXPERIMENT CYCLES
expect_cycles() {
	local found
	found=$(cycles "$1")
	[[ $found == "$2" ]] || fail "$1 has '$found', not '$2'"
}

# all_wait PID: all its threads are in futex calls, and stay there.
all_wait() {
	local before
	before=$(grep -h ^voluntary /proc/"$1"/task/*/status)
	[[ $(cut -d " " -f 1 /proc/"$1"/task/*/syscall | sort -u) == 202 ]] &&
		[[ $before == "$(grep -h ^voluntary /proc/"$1"/task/*/status)" ]]
}

# hang SCRIPT...: start a process that hangs, and set `target` once it does.
hang() {
	./deadlocks together "$@" >/dev/null &
	target=$!
	end_with_test $target
	disown
	wait_until all_wait $target
}
