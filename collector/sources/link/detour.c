#include "config.h"

#include "collector/sources/link/detour.h"

#include <cpuid.h>
#include <elf.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "collector/base/clock.h"
#include "collector/format/ring.h"
#include "collector/sources/access.h"

#define PEEK (WEXITED | WSTOPPED | __WALL | WNOHANG | WNOWAIT)
#define STOP_TIMEOUT (2 * NS_PER_SECOND)
/* Beyond any deadline, for a thread that only waits for a CPU. */
#define STARVED_GRACE (10 * NS_PER_SECOND)

/* The kernel's own, which only a tracer sees. */
enum {
	RESTART_ALWAYS = 512,
	RESTART_NO_INTERRUPT = 513,
	RESTART_NO_HANDLER = 514,
	RESTART_BY_BLOCK = 516,
};

enum {
	ROUNDS_BEFORE_SERVING = 4,
	RED_ZONE = 128,
	SYSCALL_SIZE = 2,
	SYSCALL_STOP = SIGTRAP | 0x80,
	/* Another thread in setuid waits for us to take it, with a lock that dlopen needs. */
	GLIBC_SETXID_SIGNAL = 33,
	TRAP_FLAG = 0x100,
	XSAVE_MAX_SIZE = 32 << 10,
	XSAVE_SOFTWARE_BYTES = 464,
	XSAVE_HEADER = 512,
	XSAVE_MIN_SIZE = 576,
	XSAVE_LEAF = 0xd,
	/* UC_FP_XSTATE, UC_SIGCONTEXT_SS and UC_STRICT_RESTORE_SS. */
	FRAME_FLAGS = 7,
	/* rt_sigreturn leaves the alternate stack alone if its flags make no sense. */
	KEEP_SIGNAL_STACK = 0x7f00,
};

struct saved_state {
	uint64_t mask;
	struct iovec vector;
	_Alignas(64) uint8_t xsave[XSAVE_MAX_SIZE];
};

static long trace(enum __ptrace_request request, const struct detour *detour, uintptr_t address,
		  const void *data)
{
	return ptrace(request, detour->tid, address, data);
}

static bool is_overdue(const struct detour *detour, uint64_t deadline)
{
	const uint64_t now = clock_now();
	struct task_stat stat;

	return now >= deadline && (now >= deadline + STARVED_GRACE ||
				   !procfs_stat(detour->process->pid, detour->tid, &stat) ||
				   !strchr("Rt", stat.state));
}

/* A zombie or a new image of our process waits until we are done with it. */
static bool has_plain_stop(pid_t tid)
{
	siginfo_t info = { 0 };

	return !waitid(P_PID, (id_t)tid, &info, PEEK) && info.si_pid &&
	       info.si_code == CLD_TRAPPED && info.si_status >> 8 != PTRACE_EVENT_EXEC;
}

/* A thread that is stopped in fork holds the allocator's locks. */
void detour_serve_others(struct source *lender, const struct process *process, pid_t kept)
{
	pid_list tids = { 0 };

	if (!lender)
		return;
	map_for_each (entry, &process->collection->threads) {
		const struct thread *thread = entry->pointer;

		if (thread->tid != kept &&
		    (thread->process != process || has_plain_stop(thread->tid)))
			vector_push(&tids, thread->tid);
	}
	vector_for_each (tid, &tids)
		lender->ops->serve_stop(lender, *tid);
	vector_deinit(&tids);
}

/*
 * The wait status of its next stop; or -1 with ETIMEDOUT or ESRCH. The status is left where it is:
 * once taken, a signal in it would be lost if we died.
 */
static int next_stop(struct detour *detour, uint64_t deadline)
{
	const struct timespec pause = timespec_from_ns(50 * NS_PER_US);
	siginfo_t info = { 0 };
	int result;

	for (unsigned round = 1; !(result = waitid(P_PID, (id_t)detour->tid, &info, PEEK)) &&
				 !info.si_pid && !is_overdue(detour, deadline);
	     round++) {
		if (round % ROUNDS_BEFORE_SERVING == 0)
			detour_serve_others(detour->lender, detour->process, detour->tid);
		nanosleep(&pause, NULL);
	}
	detour->is_stopped = !result && info.si_pid && info.si_code == CLD_TRAPPED;
	errno = result || info.si_pid ? ESRCH : ETIMEDOUT;
	return detour->is_stopped ? W_STOPCODE(info.si_status) : -1;
}

static int signal_of(int status)
{
	return status >> 16 || WSTOPSIG(status) == SYSCALL_STOP ? 0 : WSTOPSIG(status);
}

static bool resume(struct detour *detour, enum __ptrace_request request, int signal)
{
	detour->is_stopped = false;
	return !trace(request, detour, 0, (void *)(intptr_t)signal);
}

/* A stop alone makes these fail with EINTR, where other calls are restarted. */
static bool fails_on_stop(uint64_t call)
{
	static const uint64_t calls[] = {
		SYS_epoll_wait, SYS_epoll_pwait, SYS_epoll_pwait2, SYS_rt_sigtimedwait,
		SYS_semop,	SYS_semtimedop,	 SYS_io_getevents, SYS_io_uring_enter,
		SYS_accept,	SYS_accept4,	 SYS_read,	   SYS_readv,
		SYS_recvfrom,	SYS_recvmsg,	 SYS_recvmmsg,	   SYS_write,
		SYS_writev,	SYS_sendto,	 SYS_sendmsg,	   SYS_sendmmsg,
		SYS_connect,
	};

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		if (calls[i] == call)
			return true;
	return false;
}

bool detour_is_risky(pid_t pid, pid_t tid)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	char *end;

	if (!procfs_read(pid, tid, "syscall", &text))
		return false;

	const uint64_t call = strtoull(buffer_string(&text), &end, 10);
	return *end == ' ' && (fails_on_stop(call) || call == SYS_restart_syscall);
}

/* Any other stop takes the place of the one that we asked for, and is the lender's to serve. */
static int interrupt(struct detour *detour)
{
	const uint64_t deadline = clock_now() + STOP_TIMEOUT;

	trace(PTRACE_INTERRUPT, detour, 0, NULL);

	const int status = next_stop(detour, deadline);
	if (status < 0 || !detour->lender || status >> 16 == PTRACE_EVENT_STOP ||
	    status >> 16 == PTRACE_EVENT_EXEC)
		return status;
	trace(PTRACE_INTERRUPT, detour, 0, NULL);
	detour->lender->ops->serve_stop(detour->lender, detour->tid);
	return next_stop(detour, deadline);
}

struct error *detour_begin(struct detour *detour, struct process *process, pid_t tid,
			   struct source *lender)
{
	struct user_regs_struct *registers = &detour->registers;

	*detour = (struct detour){ .process = process, .lender = lender, .tid = tid };
	if (!lender && trace(PTRACE_SEIZE, detour, 0, (void *)PTRACE_O_TRACESYSGOOD)) {
		detour->tid = 0;
		return error_from_errno(errno, "cannot trace it");
	}
	/* One that its parent has not reported yet is not the lender's to resume. */
	if (lender && !map_get(&process->collection->threads, (uint64_t)tid)) {
		detour->tid = 0;
		return error_from_errno(EAGAIN, "thread %d has only just started", tid);
	}

	const int status = interrupt(detour);
	if (lender && status >= 0 && status >> 16 != PTRACE_EVENT_STOP)
		return error_from_errno(EAGAIN, "thread %d is busy with its tracer", tid);
	if (status < 0 || trace(PTRACE_GETREGS, detour, 0, registers))
		return error_from_errno(errno, "cannot stop thread %d", tid);
	detour->signal = signal_of(status);
	if (!detour->signal && WSTOPSIG(status) != SIGTRAP)
		return error_new("it is stopped; let it continue first");
	/* Also with a signal, as a traced thread wakes for one that it ignores. */
	if (registers->rax == (uint64_t)-EINTR && fails_on_stop(registers->orig_rax)) {
		registers->rax = (uint64_t)-RESTART_NO_HANDLER;
		trace(PTRACE_SETREGS, detour, 0, registers);
	}
	return detour->signal ? error_from_errno(EAGAIN, "thread %d is taking a signal", tid)
			      : NULL;
}

/* What the kernel would make of them, if no handler runs. */
static struct user_regs_struct with_call_restarted(struct user_regs_struct registers)
{
	const int64_t error = -(int64_t)registers.rax;

	if ((int64_t)registers.orig_rax >= 0 &&
	    (error == RESTART_ALWAYS || error == RESTART_NO_INTERRUPT ||
	     error == RESTART_NO_HANDLER || error == RESTART_BY_BLOCK)) {
		registers.rax = registers.orig_rax;
		registers.rip -= SYSCALL_SIZE;
	}
	registers.orig_rax = UINT64_MAX;
	return registers;
}

/* Only up to the last feature in use: the kernel rejects more than the thread may use. */
static void append_vector_state(struct buffer *frame, const struct saved_state *saved)
{
	const uint32_t closing = FP_XSTATE_MAGIC2;
	struct _fpx_sw_bytes software = { .magic1 = FP_XSTATE_MAGIC1,
					  .xstate_size = XSAVE_MIN_SIZE };

	memcpy(&software.xstate_bv, saved->xsave + XSAVE_HEADER, sizeof(software.xstate_bv));
	software.xstate_bv |= 3; /* x87 and SSE, for their control words */
	for (unsigned feature = 2; feature < 64; feature++) {
		unsigned size, offset, unused;

		if (software.xstate_bv >> feature & 1 &&
		    __get_cpuid_count(XSAVE_LEAF, feature, &size, &offset, &unused, &unused))
			software.xstate_size = MAX(software.xstate_size, offset + size);
	}
	software.extended_size = software.xstate_size + sizeof(closing);
	buffer_append(frame, saved->xsave, software.xstate_size);
	memcpy(frame->data + frame->size - software.xstate_size + XSAVE_SOFTWARE_BYTES, &software,
	       sizeof(software));
	buffer_append(frame, &closing, sizeof(closing));
}

static ucontext_t context_of(const struct user_regs_struct *r, uint64_t mask)
{
	const uint64_t segments = r->cs | r->ss << 48;
	const uint64_t in_order[] = { r->r8,  r->r9,  r->r10, r->r11,	 r->r12,  r->r13, r->r14,
				      r->r15, r->rdi, r->rsi, r->rbp,	 r->rbx,  r->rdx, r->rax,
				      r->rcx, r->rsp, r->rip, r->eflags, segments };
	ucontext_t context = { .uc_flags = FRAME_FLAGS, .uc_stack.ss_flags = KEEP_SIGNAL_STACK };

	memcpy(context.uc_mcontext.gregs, in_order, sizeof(in_order));
	memcpy(&context.uc_sigmask, &mask, sizeof(mask));
	return context;
}

/* Returns its address, or 0. */
static uint64_t push_frame(const struct detour *detour, const struct saved_state *saved)
{
	enum {
		CONTEXT_ROOM = (sizeof(ucontext_t) + 63) / 64 * 64
	};
	const struct user_regs_struct back = with_call_restarted(detour->registers);
	ucontext_t context = context_of(&back, saved->mask);
	AUTO_DEINIT(buffer_deinit) struct buffer frame = { 0 };

	memset(buffer_reserve(&frame, CONTEXT_ROOM), 0, CONTEXT_ROOM);
	frame.size = CONTEXT_ROOM;
	append_vector_state(&frame, saved);

	const uint64_t address = (back.rsp - RED_ZONE - frame.size) & ~UINT64_C(63);
	context.uc_mcontext.fpregs = (fpregset_t)(address + CONTEXT_ROOM);
	memcpy(frame.data, &context, sizeof(context));
	return pwrite(access_memory(detour->process), frame.data, frame.size, (off_t)address) ==
			       (ssize_t)frame.size
		       ? address
		       : 0;
}

static bool set_out(struct detour *detour, const struct stub *stub, struct saved_state *saved)
{
	/* A handler of the program must not run on top of dlopen. A fault cannot wait. */
	const uint64_t quiet =
		~(UINT64_C(1) << (SIGSEGV - 1) | UINT64_C(1) << (SIGBUS - 1) |
		  UINT64_C(1) << (SIGSYS - 1) | UINT64_C(1) << (GLIBC_SETXID_SIGNAL - 1));
	struct user_regs_struct away = detour->registers;

	saved->vector = (struct iovec){ saved->xsave, sizeof(saved->xsave) };
	if (trace(PTRACE_GETREGSET, detour, NT_X86_XSTATE, &saved->vector) ||
	    trace(PTRACE_GETSIGMASK, detour, sizeof(saved->mask), &saved->mask) ||
	    !(away.rsp = push_frame(detour, saved)))
		return false;
	away.rip = stub->detour;
	away.orig_rax = UINT64_MAX;
	away.eflags &= ~(uint64_t)TRAP_FLAG;

	const uint64_t mask = saved->mask | quiet;
	return !trace(PTRACE_SETREGS, detour, 0, &away) &&
	       !trace(PTRACE_SETSIGMASK, detour, sizeof(mask), &mask);
}

static bool is_mark(const struct detour *detour)
{
	siginfo_t info = { 0 };

	return !trace(PTRACE_GETSIGINFO, detour, 0, &info) && info.si_code == SI_QUEUE &&
	       (uintptr_t)info.si_ptr == RUNTIME_MARK;
}

/* From one system call to the next, since a breakpoint would kill the process if we died. */
static bool run_to_end(struct detour *detour, const struct stub *stub, uint64_t deadline,
		       uint64_t *ret_result)
{
	enum __ptrace_request pace = PTRACE_SYSCALL;
	struct user_regs_struct now = { 0 };
	int status = 0, signal = 0;

	while (WSTOPSIG(status) != SYSCALL_STOP || now.rip != stub->detour_end) {
		if (!resume(detour, pace, signal) || (status = next_stop(detour, deadline)) < 0 ||
		    trace(PTRACE_GETREGS, detour, 0, &now))
			return false;
		signal = signal_of(status);
		if (signal == TICK_SIGNAL) {
			pace = PTRACE_SYSCALL;
			signal = is_mark(detour) ? 0 : signal;
		} else if (WSTOPSIG(status) == SYSCALL_STOP && now.orig_rax == SYS_getpid &&
			   now.rdi == RUNTIME_MARK) {
			pace = PTRACE_CONT;
		}
	}
	*ret_result = now.rdi;
	return true;
}

/*
 * In place of rt_sigreturn, which would make a sleep start over, and hide from the kernel that a
 * signal which came meanwhile has interrupted a call. The thread is sound after each step.
 */
static void come_back(struct detour *detour, const struct saved_state *saved)
{
	const struct user_regs_struct back = with_call_restarted(detour->registers);
	int status;

	if (trace(PTRACE_SETREGSET, detour, NT_X86_XSTATE, &saved->vector) ||
	    trace(PTRACE_SETSIGMASK, detour, sizeof(saved->mask), &saved->mask) ||
	    trace(PTRACE_SETREGS, detour, 0, &back) || trace(PTRACE_INTERRUPT, detour, 0, NULL) ||
	    !resume(detour, PTRACE_CONT, 0) ||
	    (status = next_stop(detour, clock_now() + STOP_TIMEOUT)) < 0)
		return;
	detour->signal = signal_of(status);
	trace(PTRACE_SETREGS, detour, 0, &detour->registers);
}

struct error *detour_run(struct detour *detour, const struct stub *stub, uint64_t deadline,
			 uint64_t *ret_result)
{
	struct saved_state saved = { 0 };

	if (!set_out(detour, stub, &saved))
		return error_from_errno(errno, "cannot save the state of thread %d", detour->tid);
	if (!run_to_end(detour, stub, deadline, ret_result))
		return errno == ETIMEDOUT
			       ? error_new(
					 "dlopen did not return in time; thread %d goes back to its work once it does",
					 detour->tid)
			       : error_new("it ended meanwhile");
	come_back(detour, &saved);
	return NULL;
}

void detour_end(struct detour *detour)
{
	if (!detour->tid)
		return;
	if (!detour->is_stopped && !trace(PTRACE_INTERRUPT, detour, 0, NULL)) {
		const int status = next_stop(detour, clock_now() + STOP_TIMEOUT);

		detour->signal = status < 0 ? 0 : signal_of(status);
		if (detour->lender && status >= 0 && WSTOPSIG(status) == SYSCALL_STOP)
			resume(detour, PTRACE_CONT, 0);
	}
	if (!detour->lender)
		resume(detour, PTRACE_DETACH, detour->signal);
	else if (has_plain_stop(detour->tid))
		detour->lender->ops->serve_stop(detour->lender, detour->tid);
}
