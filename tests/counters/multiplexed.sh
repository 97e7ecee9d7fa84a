#!/bin/bash
# Hardware counters on a pretended CPU: scaling, starvation, IPC, and what that CPU lacks.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
require_perf_events
build hardware_loops
build fake_pmu -shared -fPIC -ldl

pretend() {
	ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 LD_PRELOAD=$PWD/fake_pmu "$@"
}

pretend dwell collect -p off -h cpu-cycles,500000,instructions,2000000,br_ins -o half.er \
	./hardware_loops 20000000 >out 2>log
expect_text log 'br_ins never got a register'
dwell print -functions -header half.er >report 2>/dev/null
expect_text report 'cycles multiplexed and scaled'
expect_text report 'br_ins was never counted'
expect_no_text report 'insts multiplexed'
expect_measured 'share of the time' "$(sed -nE 's/.*had a register for ([0-9.]+)%.*/\1/p' report)" 48 52
expect_near cycles "$(total half.er cycles 2>/dev/null)" "$(said out cpu)" 15
expect_near 'sampled cycles' "$(inclusive half.er main cycles 2>/dev/null)" "$(said out cpu)" 20
expect_near instructions "$(total half.er insts 2>/dev/null)" "2 * $(said out cpu)" 15
expect_near IPC "$(dwell print -metrics e.IPC -functions half.er 2>/dev/null | awk '/<Total>/ { print $1 }')" 2 10

expect_error "counter 'dcm': this CPU does not have it" pretend dwell collect -h cycles,dcm true
expect_error "counter '\+cycles': this CPU cannot sample it precisely" pretend dwell collect -h +cycles true
pretend dwell collect -h >list
expect_text list '^  cycles, cpu-cycles +9999991 +CPU Cycles$'
expect_no_text list dcm
pretend dwell collect -n -h hi true 2>log
expect_text log 'hwprofile counter cycles,1000003,insts,1000003$'
