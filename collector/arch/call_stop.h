/* A thread in a ptrace stop at the entry or the exit of a system call. This is x86-64. */
#pragma once

#include <linux/audit.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <sys/user.h>

struct call_stop {
	struct user_regs_struct registers;
	bool is_entry;
	bool is_foreign; /* made through the 32-bit entry */
};

/* From a debugger, which is about to resume the thread. */
struct call_report {
	struct call_stop stop;
	uint64_t seen_at; /* when it heard of the stop */
	pid_t tid;
	bool is_elsewhere; /* in the middle of a call, as of fork: `stop` is empty */
};

static inline bool call_stop_follows_exec(const struct call_stop *stop)
{
	return !stop->is_entry && !stop->registers.rax &&
	       (stop->registers.orig_rax == SYS_execve || stop->registers.orig_rax == SYS_execveat);
}

/* Only for its tracer. False if @tid is in no such stop. */
static inline bool call_stop_read(pid_t tid, struct call_stop *ret)
{
	struct __ptrace_syscall_info info;

	if (ptrace(PTRACE_GET_SYSCALL_INFO, tid, sizeof(info), &info) <= 0 ||
	    (info.op != PTRACE_SYSCALL_INFO_ENTRY && info.op != PTRACE_SYSCALL_INFO_EXIT))
		return false;
	ret->is_entry = info.op == PTRACE_SYSCALL_INFO_ENTRY;
	ret->is_foreign = info.arch != AUDIT_ARCH_X86_64;
	return ptrace(PTRACE_GETREGS, tid, NULL, &ret->registers) == 0;
}
