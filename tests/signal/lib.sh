# Sourced by the tests of the signal engine, after tests/lib.sh.
# shellcheck shell=bash

# record MODE: ./guest MODE, as an ordinary user, into MODE.er, MODE.out and MODE.err.
record() {
	as_user dwell collect --engine=signal -o "$1.er" ./guest "$1" >"$1.out" 2>"$1.err" ||
		fail "guest $1: $(cat "$1.err")"
}

# expect_spun MODE FUNCTION [CALLERS]: the function has its time, below those callers.
expect_spun() {
	expect_near "$2" "$(folded_sum "$1.er" "${3:-};$2(;|\$)")" \
		"$(awk -v name="$2" '$1 == name { sum += $2 } END { print sum }' "$1.out")" 30
}

has_timers() {
	grep -q . "/proc/$1/timers"
}

has_let_go() {
	! has_timers "$1" && ! grep -q SYSV "/proc/$1/maps"
}
