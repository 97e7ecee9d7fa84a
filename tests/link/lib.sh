# Sourced by the tests of getting the runtime in for tracing, after tests/lib.sh. Builds ./linked.
# shellcheck shell=bash

build linked

# lots EXPERIMENT: the allocations below each of linked's functions, as in "one=100 two=200".
lots() {
	dwell export folded --inlines off -m heapalloccnt "$1" | awk '
		match($0, /[a-z_]+;allocate;malloc /) { sum[substr($0, RSTART, RLENGTH - 17)] += $NF }
		END { for (name in sum) print name "=" sum[name] }' | sort | xargs
}

# expect_lots EXPERIMENT LOT...: in the order of the alphabet.
expect_lots() {
	local found
	found=$(lots "$1")
	[[ $found == "${*:2}" ]] || fail "$1 has '$found', not '${*:2}'"
}

clear_cues() {
	rm -f go.* done.*
}

start_cued() {
	clear_cues
	./linked cued &
	target=$!
	end_with_test $target
	wait_until test -e done.0
}

# run_lot N [SUFFIX]: let the target make its next lot, and wait for that.
run_lot() {
	touch "go.$1"
	wait_until test -e "done.$1"
	wait_until test -e "done.$1${2:-}"
}

is_recording() {
	dwell ctl "$1" status 2>/dev/null | grep -q ' is recording '
}

# The runtime stays loaded, but the memory that it shared with an agent is gone.
has_let_go() {
	! grep -q SYSV "/proc/$1/maps"
}
