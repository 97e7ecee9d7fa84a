#!/bin/bash
# Page faults agree with the kernel's count, with every engine, as root, as a user and without perf.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
build pages
build deny

# The launcher takes a few before the program begins, and the program a few after it has counted.
expect_all_counted() {
	expect_between "$1: faults" "$(total "$1" faults) - $(said out faults)" -400 100
}

./deny perf dwell collect --faults on -o denied.er ./pages major >out 2>err
expect_text err 'page faults are only counted'
expect_all_counted denied.er
expect_between 'counted major faults' "$(total denied.er majfaults)" "$(said out major)" 1000
dwell print -addrspace denied.er >report
expect_text report 'has no address space data'

require_perf_events
for engine in $(engines); do
	dwell collect --engine "$engine" --faults on -o "$engine.er" ./pages >out
	expect_all_counted "$engine.er"
	# An agent that loses its CPU for long can only count a part of the burst.
	expect_measured "$engine: touch" "$(folded_sum "$engine.er" ';touch$' faults)" 10000 100330
	expect_between "$engine: touch, or only counted" \
		"$(folded_sum "$engine.er" ';touch$|<Unattributed>' faults)" 101720 103500
done

# This user may not see the faults inside read(), of the child either, and yet they count.
as_user dwell collect -p off --faults on -o user.er ./pages >out
expect_all_counted user.er
dwell print -faults user.er >report
expect_text report '^ *[0-9]{5,6} .* rw-p \[anon\]'
expect_text report ' r-xp .*/libc\.so'
expect_text report ' touch, line [0-9]+ in "pages.c"'
dwell print -filters 'VADDR >= 0x200000000000 && VADDR < 0x200000005000' -faults user.er >report
expect_text report '^ *5 +100.00 +0 0x200000000000 0x200000004000 +rw-p \[anon\]'

# On tmpfs none is major, and the program says so.
dwell collect --faults on -o major.er ./pages major >out
expect_between 'major faults' "$(inclusive major.er from_disk majfaults)" "$(said out major) - 3" "$(said out major)"
