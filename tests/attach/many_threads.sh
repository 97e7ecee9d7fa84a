#!/bin/bash
# 1,000 threads under a hard limit of 1,024 descriptors, also through a pause and a new interval.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_attach
build crowd

# The target is nice, or its busy threads would starve the agent and samples would be lost.
for engine in "${ENGINES[@]}"; do
	start_target "${AS_USER[@]}" nice -n 15 ./crowd 900 100 10 12
	start_agent prlimit --nofile=1024:1024 "${AS_USER[@]}" \
		dwell collect --engine "$engine" -o "$engine.er" -P "$target"
	for command in pause resume 'profile timer 2m'; do
		# shellcheck disable=SC2086 # several words
		as_user dwell ctl "$target" $command
	done
	record_the_work
	expect_between "$engine: threads" "$(quality "$engine.er" Threads)" 1011 1011
	expect_measured "$engine: idle threads" "$(inclusive "$engine.er" idle)" 0 20e6
	expect_measured "$engine: all CPU time" "$(total "$engine.er") / $(said target.out total)" 0.95 1.3
	unattributed=$(inclusive "$engine.er" '<Unattributed>')
	for kind in busy late; do
		found=$(inclusive "$engine.er" $kind) used=$(said target.out $kind)
		# Without perf, a thread is sampled only if a tick finds it running.
		expect_measured "$engine: $kind threads" "$found / $used" "$([[ $engine == perf ]] && echo 0.6 || echo 0.1)" 1.15
		expect_measured "$engine: $kind or <Unattributed>" "($found + $unattributed) / $used" 0.8 1e9
	done
done
