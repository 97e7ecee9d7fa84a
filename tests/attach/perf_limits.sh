#!/bin/bash
# Where perf is denied or short of locked memory, recording goes on and says why.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_attach
require_perf_events
build crowd
build deny
build shares

for errno in 13 2 38; do # EACCES, ENOENT, ENOSYS
	DENY_ERRNO=$errno ./deny perf dwell collect -o "denied$errno.er" ./shares 50 >out 2>log
	expect_text log '^Using the ptrace engine .*perf engine: a seccomp filter denies perf_event_open \(allow'
	expect_header "denied$errno.er" 'seccomp filter denies perf_event_open'
	expect_measured 'samples' "$(inclusive "denied$errno.er" work)" 25e6 75e6
done

start_target "${AS_USER[@]}" ./crowd 0 1 0 300
agents=()
for name in one two; do
	start_agent prlimit --memlock=65536:65536 "${AS_USER[@]}" dwell collect -o $name.er -P "$target"
	! grep -q '^Using' agent.log || expect_text agent.log 'locked-memory limit \(ulimit -l is 64 KiB'
	agents+=("$agent")
	# A process has only one tracer.
	! grep -q '^Using the ptrace' agent.log || break
done
touch go
end_target
wait "${agents[@]}"
for experiment in one.er two.er; do
	[[ ! -d $experiment ]] || expect_near "$experiment" "$(total $experiment)" "$(said target.out total)" 15
done
