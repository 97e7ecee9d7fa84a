#!/bin/bash
# What needs a whole machine: BPF programs, hidden kernel symbols, and sampling every process.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/guest/lib.sh
. "$DWELL_SOURCE/tests/guest/lib.sh"
build entropy
build bpf_spin
guest_add /opt entropy bpf_spin

guest_run <<'END'
set_kernel() {
	echo "$2" >"/proc/sys/kernel/$1"
}
# root NAME COMMANDS: as `user`.
root() {
	echo "guest: $1, at $(cut -d ' ' -f 1 /proc/uptime) s"
	sh -c "$2" >"$1.out" 2>&1 </dev/null
	echo $? >"$1.status"
}

# The kernel's frames. The BPF program stays until the agent has caught up, which is slow here.
root bpf 'dwell collect --kernel -p 10 -o bpf.er bpf_spin 300 \
	"until dwell ctl bpf.er sample record; do sleep 1; done"'
set_kernel perf_event_paranoid 2
user denied 'dwell collect --kernel true'
set_kernel perf_event_paranoid 1
set_kernel kptr_restrict 1
user hidden 'dwell collect --kernel true'
set_kernel kptr_restrict 2
root hidden_from_root 'dwell doctor; dwell collect --kernel true'
set_kernel kptr_restrict 0
user allowed 'dwell collect --kernel -p 10 -o allowed.er entropy 300'
user no_machine 'dwell kernel touch ran'
set_kernel perf_event_paranoid 3

# er_kernel.
ln -s dwell /opt/er_kernel
root load 'er_kernel -p 10 -q 0.3 -C busy -F "entr.*" sh -c "entropy 400; bpf_spin 400; exit 7"'
root timed 'dwell kernel -p 10 -t 0.2-1.2 -x off -S 0.1'
dwell kernel -p 10 -o ended.er sleep 300 2>ended.out &
until grep -qs Creating ended.out && pidof sleep >/dev/null; do usleep 50000; done
kill $!
wait $!
echo $? >ended.status

# The daemon, on the machine and on a cgroup that is made anew as by a service's restart.
mount -t cgroup2 none /sys/fs/cgroup
echo +pids >/sys/fs/cgroup/cgroup.subtree_control # or no cgroup gets the perf_event controller
mkdir /sys/fs/cgroup/service
dwell daemon --db all 2>all.out &
dwell daemon --db part --cgroup /service 2>part.out &
until grep -qs . all.out && grep -qs . part.out; do usleep 100000; done
rmdir /sys/fs/cgroup/service
mkdir -p /sys/fs/cgroup/service/worker
cp /opt/entropy /opt/member
root daemon 'dwell ctl part flush && entropy 300 &&
	echo $$ >/sys/fs/cgroup/service/worker/cgroup.procs && member 300'
user stranger 'dwell ctl all quit'
user no_daemon 'dwell daemon --db mine'
root quit 'dwell ctl all quit && dwell ctl part quit'
END
cd home

# The kernel's frames, read on a machine with another kernel.
expect_status bpf 0
dwell print -objects bpf.er >report
expect_text report '<\[bpf_prog_[0-9a-f]+_spinner\]>'
expect_status denied 1
expect_text denied.out 'denied: kernel.perf_event_paranoid is 2 \(run as root, or: sudo sysctl'
expect_status hidden 1
expect_text hidden.out 'hides its addresses: kernel.kptr_restrict is 1 \(run as root, or: sudo sysctl'
expect_status hidden_from_root 1
expect_text hidden_from_root.out 'kernel frames +no: /proc/kallsyms hides'
expect_text hidden_from_root.out 'even from root: .*kptr_restrict=1'
expect_status allowed 0
dwell export folded allowed.er >stacks
expect_text stacks ';main;draw;.*;ksys_read_\[k\];vfs_read_\[k\];'

# er_kernel.
expect_status no_machine 1
expect_text no_machine.out 'samples of other processes are denied: .*perf_event_paranoid=0'
[[ ! -e ran ]] || fail 'the load ran after a refusal'
expect_status load 7
expect_between 'the mode of the experiment' "$(stat -c %a ktest.1.er)" 700 700
dwell export folded ktest.1.er >stacks
expect_text stacks ';main;draw;.*;vfs_read_\[k\];'
expect_text stacks '^entry_SYSCALL[^;]*;.*;bpf_prog_[0-9a-f]+_spinner_\[k\] '
grep -Ev 'sysvec|interrupt|softirq' stacks >uninterrupted
expect_no_text uninterrupted 'do_idle'
dwell print -processes -header ktest.1.er >report
expect_text report 'PID [0-9]+ \(bpf_spin\)'
expect_text report 'Ended: +the load ended'
expect_text report busy
expect_status timed 0
dwell export folded ktest.2.er >stacks
expect_text stacks 'do_idle_\[k\]'
expect_no_text stacks 'Unnamed[^;]*;.*do_idle'
dwell export folded --filter 'TSTAMP < 150000000' ktest.2.er >stacks
expect_no_text stacks .
expect_status ended 143
dwell print -header ended.er >report
expect_text report 'Ended: +a signal ended it'

# The daemon.
expect_status daemon 0
expect_status quit 0
expect_text stranger.out 'Permission denied'
expect_text no_daemon.out 'cannot profile the whole machine: samples of other processes are denied'
[[ ! -e mine ]] || fail 'a refusal left a database'
dwell export folded --filter 'PID == NAMEID("entropy")' all >stacks
expect_text stacks ';main;draw;.*;vfs_read_\[k\];'
dwell export folded all | grep -Ev 'sysvec|interrupt|softirq' >uninterrupted
expect_no_text uninterrupted 'do_idle'
dwell print -processes all >report
expect_text report ' member$'
dwell print -processes part >report
expect_text report ' member$'
expect_no_text report entropy
dwell export folded part >stacks
expect_text stacks ';main;draw;.*;vfs_read_\[k\];'
