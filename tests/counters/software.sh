#!/bin/bash
# Software counters give exact counts with stacks and addresses, in line with the kernel's own.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_perf_events
build pages

counted() {
	dwell print -header "$1" 2>/dev/null | sed -nE "s/.*counter $2: the kernel counted ([0-9]+).*/\1/p"
}

# At every fault the burst overruns the rings, and what is lost must still be in the total.
dwell collect -h +faults,1 -o every.er ./pages >out 2>log
all=$(counted every.er page-faults)
expect_between total "$(total every.er page-faults 2>/dev/null)" "$all" "$all"
expect_between "the kernel's count" "$all" 100320 "$(said out faults)"
expect_measured few "$(folded_sum every.er ';few;touch$' page-faults 2>/dev/null)" 20 20
dwell print -metrics e+page-faults -filters 'VADDR >= 0x200000000000 && VADDR < 0x200000005000' \
	-functions every.er >report 2>/dev/null
expect_text report '^ *5 +touch$'

for engine in perf ptrace; do
	dwell collect --engine $engine -H on -h page-faults,97 -h minor-faults:u,0x65 -o $engine.er ./pages >out
	all=$(counted $engine.er page-faults)
	expect_between "$engine: total" "$(total $engine.er page-faults)" "$all" "$all"
	expect_near "$engine: burst" "$(inclusive $engine.er burst page-faults)" 100000 10
	expect_near "$engine: second counter" "$(inclusive $engine.er burst minor-faults_u)" 100000 10
	expect_measured "$engine: the child" "$(total $engine.er/_f1.er page-faults)" 97 2000
done

# A child that is not followed is nobody's <Unattributed>.
dwell collect -F off -h page-faults,97 -o alone.er sh -c './pages; true' >out
expect_measured 'without the child' "$(total alone.er page-faults)" 0 20000

if dwell collect -n -h cs true 2>/dev/null; then
	dwell collect -p off -h cs,1,migrations -o naps.er bash -c \
		'mkfifo fifo; for ((i = 0; i < 20; i++)); do read -rt 0.005 <>fifo; done; true'
	all=$(counted naps.er context-switches)
	expect_between switches "$(total naps.er context-switches)" "$all" "$all"
	expect_measured 'switches in read' "$(inclusive naps.er read_builtin context-switches)" 15 1000
fi
