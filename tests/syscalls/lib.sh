# Sourced by the tests of system call tracing, after tests/lib.sh. Builds ./caller and ./deny.
# shellcheck shell=bash

build caller
build deny

# expect_calls EXPERIMENT COUNT-REGEX FILTER [STACK-REGEX]
expect_calls() {
	local found
	found=$(dwell export folded --inlines off -m syscalls --filter "$3" "$1" 2>/dev/null |
		pattern=${4:-.} awk '$0 ~ ENVIRON["pattern"] { sum += $NF } END { print sum + 0 }')
	[[ $found =~ ^$2$ ]] || fail "$1 has $found calls with $3 ${4:-}, not $2"
}

# expect_known EXPERIMENT: it has what `caller known` does in its own process.
expect_known() {
	expect_calls "$1" 200 'SYSCALL == getppid' '^_start;.*;main;known;ask_parent;[_a-zA-Z]*getppid '
	expect_calls "$1" 100 'SYSCALL == getppid' ';in_thread;ask_parent;'
	expect_calls "$1" 7 'SYSCALL == openat && SYSERRNO == ENOENT && SYSRESULT == -2' ';open_missing;'
	expect_calls "$1" 1 'SYSCALL == clock_nanosleep && EVT_TIME > 0' ';nap;'
	expect_calls "$1" 1 'SYSCALL == 999 && SYSSTATUS == error'
	# The handler may also run just before a restart that a clock sample caused.
	expect_calls "$1" '[12]' 'SYSCALL == read && SYSSTATUS == interrupted' ';be_interrupted;'
	expect_calls "$1" 1 'SYSCALL == read' ';be_restarted;'
	expect_calls "$1" 1 'SYSCALL == read && SYSRESULT == 3' ';be_restarted;'
	expect_calls "$1" 1 'SYSCALL == vfork'
}

# expect_means EXPERIMENT REGEX
expect_means() {
	dwell print -header "$1" >header
	expect_text header "system calls are traced with $2"
}

has_tracepoints() {
	dwell gdb-tracepoints 2>/dev/null
}
