#!/bin/bash
# What the kernel drops is counted and shown, and no sample is read against stale mappings.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_attach
require_perf_events
build crowd
build elusive
build gap -shared -fPIC -DPLUGIN=in_first && mv gap first.so
build gap -shared -fPIC -DPLUGIN=in_second && mv gap second.so
build gap -ldl

# start_and_suspend EXPERIMENT: the agent reads nothing while the target sets off.
start_and_suspend() {
	start_agent "${AS_USER[@]}" dwell collect --engine perf -o "$1" -P "$target"
	kill -STOP "$agent"
	wait_until is_in_state "$agent" T
	touch go
}

catch_up() {
	kill -CONT "$agent"
	as_user dwell ctl "$target" status >answer 2>&1
}

start_target "${AS_USER[@]}" ./crowd 0 200 0 4
start_and_suspend crowd.er
wait_until test -e 'done'
catch_up
end_agent INT
end_target
expect_text agent.log 'warning: [0-9]+ events were lost'
for view in functions calltree callers-callees; do
	dwell print -$view crowd.er >report
	expect_text report ' [1-9][0-9]* lost'
done
expect_near 'all CPU time' "$(total crowd.er)" "$(said target.out total)" 10
expect_measured '<Unattributed>' "$(inclusive crowd.er '<Unattributed>') / $(total crowd.er)" 0.2 1
expect_measured '<Kernel>' "$(inclusive crowd.er '<Kernel>') / $(total crowd.er)" 0 0.1

start_target "${AS_USER[@]}" ./gap
start_and_suspend swap.er
wait_until test -e swapped
catch_up
touch again
end_agent
expect_between 'the library that never ran' "$(inclusive swap.er in_first)" 0 0
expect_near 'the one that did' "$(inclusive swap.er in_second)" "$(said target.out second)" 15
expect_measured 'lost events' "$(quality swap.er 'Lost events')" 100 1e9

start_target "${AS_USER[@]}" ./gap ./elusive alone
start_and_suspend exec.er
wait_until test -e 'done'
catch_up
end_agent INT
end_target
expect_header exec.er/_x1.er 'elusive'
expect_between 'samples in unknown code' "$(inclusive exec.er '<Unknown>')" 0 0
