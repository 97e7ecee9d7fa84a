#!/bin/bash
# The CPU's own counters agree with loops whose instructions are known.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_perf_events
dwell collect -n -h cycles,insts true >log 2>&1 || skip 'this machine has no hardware counters'
build hardware_loops

dwell collect -h cycles,hi,insts,hi -o loops.er ./hardware_loops 20000000 >out
expect_near 'instructions in add' "$(inclusive loops.er add insts)" "$(said out add)" 15
expect_near 'instructions in divide' "$(inclusive loops.er divide insts)" "$(said out divide)" 25
dwell print -metrics e.IPC -sort e.IPC -functions loops.er >report
ipc() {
	awk -v name="$1" '$2 == name { print $1 }' report
}
expect_measured 'IPC of add over that of divide' "$(awk "BEGIN { print $(ipc add) / $(ipc divide) }")" 1.5 1000

# More counters than any CPU has registers: the same events under other names.
many=insts,hi
for ((i = 0; i < 12; i++)); do
	many+=,r$(printf '%0*d' $i 0)c0,1000003
done
dwell collect -h "$many" -o many.er ./hardware_loops 40000000 >out
dwell print -functions many.er >report
expect_text report 'multiplexed and scaled'
expect_near 'scaled instructions' "$(inclusive many.er add insts)" "$(said out add)" 40
