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

# The kernel's frames.
root bpf 'dwell collect --kernel -A off -p 10 -o bpf.er bpf_spin 1500'
set_kernel perf_event_paranoid 2
user denied 'dwell collect --kernel true'
set_kernel perf_event_paranoid 1
set_kernel kptr_restrict 1
user hidden 'dwell collect --kernel true'
set_kernel kptr_restrict 2
root hidden_from_root 'dwell doctor; dwell collect --kernel true'
set_kernel kptr_restrict 0
user allowed 'dwell collect --kernel -p 10 -o allowed.er entropy 300'
set_kernel perf_event_paranoid 3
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
dwell export folded allowed.er >folded
expect_text folded ';main;draw;.*;ksys_read_\[k\];vfs_read_\[k\];'
