#!/bin/bash
# Each sample belongs to the library that was mapped at that moment, though they share addresses.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/signal/lib.sh
. "$DWELL_SOURCE/tests/signal/lib.sh"
build guest
for name in even odd; do
	build guest_library -shared -fPIC -DNAME=in_$name
	mv guest_library $name.so
done

record libraries
expect_near 'both' "$(folded_sum libraries.er '^_start;.*;main;.*work;in_(even|odd)')" 400e6 20
expect_measured 'the share of odd.so' "$(inclusive libraries.er in_odd) / $(total libraries.er)" 0.55 0.9
