#!/bin/bash
# A refusal names its real cause and a way forward, and leaves no experiment.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
build crowd
build deny
build undumpable
# In a sanitizer build, the leak check would need ptrace itself.
locked=(env ASAN_OPTIONS=detect_leaks=0 ./deny "perf,ptrace")

for pid in 0 -1 abc 1x '' 99999999999; do
	expect_error '-P: .*is not a process id' dwell collect -P "$pid"
	expect_error 'is not a process id' dwell doctor "$pid"
done
expect_error 'only one process' dwell collect -P 1 -P 2
expect_error "no program, but 'true' follows" dwell collect -P $$ true
expect_error 'process 2147483647 does not exist' dwell collect -P 2147483647
expect_error 'this command itself' sh -c 'exec dwell collect -P $$'
if [[ $(cat /proc/2/comm 2>/dev/null) == kthreadd ]]; then
	expect_error '\(kthreadd\) is a kernel thread' dwell collect -n -P 2
fi

start_target sh -c 'sleep 0.1 & echo $! >zombie; touch ready; exec sleep 600'
wait_until is_in_state "$(cat zombie)" Z
expect_error 'has exited: it is a zombie' dwell collect -P "$(cat zombie)"

start_target ./crowd 1 0 0 0
thread=$(find "/proc/$target/task" -mindepth 1 -maxdepth 1 ! -name "$target" -printf %f)
dwell collect -n -P "$thread" 2>log
expect_text log "^$thread is a thread of process $target \\(crowd\\)"
expect_text log "^Would record process $target "
expect_error 'perf engine: a seccomp filter denies perf_event_open.*ptrace engine: a seccomp filter denies ptrace \(allow' \
	"${locked[@]}" dwell collect -P "$target"
"${locked[@]}" dwell doctor >report
expect_text report 'perf events +no: a seccomp filter'
expect_text report 'collect PROGRAM +signal'
expect_text report 'collect -P PID +none'
./deny perf dwell doctor >report
expect_text report 'collect PROGRAM +ptrace'
expect_between 'the widest line' "$(wc -L <report)" 40 79

if ((EUID == 0)); then
	expect_error "process $target \\(crowd\\): it belongs to root \\(uid 0\\), and you are .*65534.*as that user" \
		as_user dwell collect -P "$target"
	! as_user dwell doctor "$target" >report || fail 'doctor sees no problem'
	expect_text report 'looking inside +no: it belongs to root'
fi

start_target "${AS_USER[@]}" ./undumpable
expect_error 'it is not dumpable.*as root' as_user dwell collect -P "$target"

[[ -z $(find . -name '*.er') ]] || fail "experiments were left: $(find . -name '*.er')"
