#!/bin/bash
# Each kind of wait shows in its own metric under its caller, at -O0 and -O2, without privileges.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"

for engine in $(engines); do
	echo "== $engine"
	for level in -O0 -O2; do
		build states "$level"
		run=$engine$level.er
		as_user dwell collect --engine "$engine" -o "$run" ./states >out
		expect_near 'sleep in epoll_wait' "$(folded_sum "$run" '^_start;.*;main;polling;epoll_wait$' sleep)" \
			"$(said out polling)" 15
		expect_near 'all time in napping' "$(inclusive "$run" napping total)" "$(said out napping)" 15
		expect_measured 'sleep in napping' "$(inclusive "$run" napping sleep)" 0.25e9 "$(said out napping) * 1.15"
		expect_near 'lock time' "$(folded_sum "$run" '^_start;.*;main;locking;' lock)" "$(said out locking)" 20
		expect_near 'CPU time' "$(inclusive "$run" computing)" 0.3e9 15
		expect_between 'sleep under computing' "$(inclusive "$run" computing sleep)" 0 0
		expect_near total "$(total "$run" total)" "$(said out total)" 5
		expect_near wall "$(total "$run" wall)" "$(said out wall)" 5
		expect_between stop "$(total "$run" stop)" 0 0
	done
done

dwell collect --states off -o off.er ./states >out
expect_between 'sleep with --states off' "$(total off.er sleep)" 0 0
expect_near 'CPU time with --states off' "$(total off.er)" 0.3e9 15
