# Sourced by the attach tests, after tests/lib.sh. A target takes its cues as tests/targets/cue.h says.
# shellcheck shell=bash

# shellcheck disable=SC2034 # for the tests
mapfile -t ENGINES < <(engines)

# Under Yama, only root may trace a process that is not its descendant.
require_attach() {
	local scope
	scope=$(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || echo 0)
	((scope == 0 || (scope < 3 && EUID == 0))) || skip "Yama forbids attaching here"
}

# "${AS_USER[@]}" COMMAND is as_user without a subshell, so that $! is the command itself.
as_user true
AS_USER=(env)
# shellcheck disable=SC2034 # for the tests
((EUID != 0)) || AS_USER=(env "PATH=$PWD/.programs:$PATH" setpriv --reuid=65534 --regid=65534 --clear-groups)

# start_target COMMAND...: sets $target, once it is ready. Its output goes to ./target.out.
start_target() {
	rm -f ready go 'done' stop
	"$@" >target.out 2>&1 &
	target=$!
	end_with_test $target
	wait_until test -e ready
}

has_ended() {
	! grep -qs '^State:.[^ZX]' "/proc/$1"/task/*/status
}

is_recording() {
	grep -qs '^Creating experiment' agent.log && return
	! has_ended "$agent" || grep -qs '^Creating experiment' agent.log || fail "$(cat agent.log)"
	false
}

# start_agent COMMAND...: sets $agent, once it records. Its messages go to ./agent.log.
start_agent() {
	rm -f agent.log
	"$@" 2>agent.log &
	agent=$!
	end_with_test $agent
	wait_until is_recording
}

# end_agent [SIGNAL]: it must end well.
end_agent() {
	[[ -z ${1:-} ]] || kill "-$1" "$agent"
	wait_until has_ended "$agent"
	wait "$agent" || fail "the agent ended with status $?: $(cat agent.log)"
}

end_target() {
	touch go stop
	wait_until has_ended "$target"
	wait "$target" || fail "the target ended with status $?: $(cat target.out)"
}

# record_the_work: of a target that gives the cue "done" for it.
record_the_work() {
	touch go
	wait_until test -e 'done'
	end_agent INT
	end_target
}

state_of() {
	awk '$1 == "State:" { print $2 }' "/proc/$1/status" 2>/dev/null || true
}

is_in_state() {
	[[ $(state_of "$1") == "$2" ]]
}

# is_free PID: no thread of it is stopped or traced.
is_free() {
	[[ -e /proc/$1 ]] || fail "the target has gone: $(cat target.out)"
	! { cat "/proc/$1"/task/*/status 2>/dev/null || true; } | grep -E '^(State:.[tT]|TracerPid:.[1-9])' >/dev/null
}

expect_header() {
	dwell print -header "$1" >header 2>&1
	expect_text header "$2"
}
