#include "config.h"

#include "collector/runtime/trace/fpe_trap.h"

#include <stddef.h>
#include <string.h>
#include <sys/stat.h>

#include "collector/format/kind_fpe.h"
#include "collector/runtime/hooks.h"
#include "collector/runtime/kernel.h"
#include "collector/runtime/trace/fpe_thread.h"

enum {
	SIMD_TRAP = 19,
	FLAG_DENORMAL = 0x02,
	FLUSH_TO_ZERO = 0x8000,
	/* A pause leaves a thread armed, so that it misses nothing afterwards, unless that is dear.
	 */
	MAX_PAUSED_TRAPS = 1000,
	LINKS_OF_ONE_THREAD = 3, /* of /proc/self/task */
};

static struct sigaction programs_action;
static __typeof__(&sigaction) real_sigaction;
static uint64_t installed_handler; /* ours, or that of a library in front of libc's sigaction */

#define HIDDEN __attribute__((visibility("hidden")))
HIDDEN void fpe_trap_entry(int number, siginfo_t *info, void *context);
HIDDEN void fpe_trap_handle(int number, siginfo_t *info, ucontext_t *context);
HIDDEN uint64_t fpe_trap_next_pc(const siginfo_t *info, const ucontext_t *context);

/*
 * In the middle of a `next`, GDB single-steps into the handler. It steps on through frames that
 * are marked as signal frames, up to one that looks like a call from the program. It then puts a
 * breakpoint where that returns to, which is the instruction after the trap, and lets it run.
 */
__asm__(".pushsection .text\n"
	".type fpe_trap_entry, @function\n"
	"fpe_trap_entry: .cfi_startproc\n"
	"	.cfi_signal_frame\n"
	"	cmpl $0, 4(%rsi)\n" /* si_errno */
	"	je fpe_trap_handle\n"
	".irp name, rdi, rsi, rdx\n"
	"	push %\\name\n"
	"	.cfi_adjust_cfa_offset 8\n"
	".endr\n"
	"	mov %rsi, %rdi\n"
	"	mov %rdx, %rsi\n"
	"	call fpe_trap_next_pc\n"
	".irp name, rdx, rsi, rdi\n"
	"	pop %\\name\n"
	"	.cfi_adjust_cfa_offset -8\n"
	".endr\n"
	"	mov 160(%rdx), %r8\n"
	"	mov 120(%rdx), %r9\n"
	"	mov 128(%rdx), %r10\n"
	"	jmp fpe_trap_as_call\n"
	".cfi_endproc\n"
	".size fpe_trap_entry, . - fpe_trap_entry\n"
	".type fpe_trap_as_call, @function\n"
	"fpe_trap_as_call: .cfi_startproc\n"
	"	.cfi_def_cfa r8, 0\n"
	"	.cfi_register rip, rax\n"
	"	.cfi_register rbp, r9\n"
	"	.cfi_register rbx, r10\n"
	"	jmp fpe_trap_handle\n"
	".cfi_endproc\n"
	".size fpe_trap_as_call, . - fpe_trap_as_call\n"
	".popsection");

_Static_assert(offsetof(ucontext_t, uc_mcontext.gregs[REG_RSP]) == 160 &&
		       offsetof(ucontext_t, uc_mcontext.gregs[REG_RBP]) == 120 &&
		       offsetof(ucontext_t, uc_mcontext.gregs[REG_RBX]) == 128,
	       "the offsets in the assembly");

/* Macros, as nothing can be inlined in a function that GDB steps through. Where it has
 * moved the instruction to step over a breakpoint, the address is that of the copy. */
#define PC_OF(context) ((const uint8_t *)(context)->uc_mcontext.gregs[REG_RIP])
#define IS_SIMD_TRAP(info, context) \
	((info)->si_code > 0 && ((info)->si_addr == PC_OF(context) || (info)->si_errno) && \
	 (context)->uc_mcontext.gregs[REG_TRAPNO] == SIMD_TRAP)

STEPPED_THROUGH uint64_t fpe_trap_next_pc(const siginfo_t *info, const ucontext_t *context)
{
	BEGIN_STEPPED_THROUGH();

	const uint8_t *pc = PC_OF(context);
	if (IS_SIMD_TRAP(info, context))
		pc += simd_decode(pc, (uint8_t)info->si_errno).length;
	return (uint64_t)pc;
}

static bool is_marked(const siginfo_t *info)
{
	return (info->si_errno & ~FPE_DEBUGGER_BYTE) == FPE_DEBUGGER_MARK;
}

static bool is_function(const struct sigaction *action)
{
	return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void set_plain_action(sighandler_t handler)
{
	const uint64_t action[4] = { (uint64_t)handler };

	KERNEL(rt_sigaction, SIGFPE, action, NULL, sizeof(uint64_t));
}

static uint64_t kernels_handler(void)
{
	uint64_t action[4] = { 0 };

	KERNEL(rt_sigaction, SIGFPE, NULL, action, sizeof(uint64_t));
	return action[0];
}

/* It arrives when this handler returns, in the state in which it came. */
static void raise_again(const siginfo_t *info)
{
	KERNEL(rt_tgsigqueueinfo, kernel_pid(), kernel_tid(), SIGFPE, info);
}

/* The thread is not traced for as long as it goes on blocking the signal. */
static void leave_pending(const siginfo_t *info, ucontext_t *context)
{
	context->uc_sigmask.__val[0] |= signal_bit(SIGFPE);
	fpe_thread.seems_blocked = false;
	fpe_tell_gap();
	if (info->si_code == SI_TKILL)
		raise_again(info);
	else if (KERNEL(rt_sigqueueinfo, kernel_pid(), SIGFPE, info))
		KERNEL(kill, kernel_pid(), SIGFPE);
}

static void call_programs_handler(siginfo_t *info, ucontext_t *context)
{
	void (*const handler)(int, siginfo_t *, void *) = programs_action.sa_sigaction;
	const uint64_t all = UINT64_MAX;
	const uint64_t mask = context->uc_sigmask.__val[0] | programs_action.sa_mask.__val[0] |
			      (programs_action.sa_flags & SA_NODEFER ? 0 : signal_bit(SIGFPE));

	if (programs_action.sa_flags & SA_RESETHAND)
		programs_action.sa_handler = SIG_DFL;
	if (is_marked(info))
		info->si_errno = 0;
	KERNEL(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
	handler(SIGFPE, info, context);
	KERNEL(rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof(all));
}

/* Do what the kernel would have done with a signal that is not ours. */
static void pass_on(siginfo_t *info, ucontext_t *context)
{
	struct _libc_fpstate *state = context->uc_mcontext.fpregs;
	const bool is_fault = info->si_code > 0, was_armed = fpe_is_armed(fpe_control_of(state));

	state->mxcsr = fpe_disarmed(fpe_control_of(state));
	if (fpe_thread.seems_blocked && !is_fault) {
		leave_pending(info, context);
	} else if (is_function(&programs_action) && !fpe_thread.seems_blocked) {
		call_programs_handler(info, context);
	} else if (is_fault || programs_action.sa_handler == SIG_DFL) {
		set_plain_action(SIG_DFL);
		raise_again(info);
		return;
	}
	if (was_armed && fpe_is_wanted() && !fpe_blocks(&context->uc_sigmask))
		state->mxcsr = fpe_arm(fpe_control_of(state));
}

/* The kernel's choice, made again without the flags that we have unmasked. */
static int code_of(unsigned flags)
{
	return flags & FLAG_INVALID			  ? FPE_FLTINV
	       : flags & FLAG_DIVIDE			  ? FPE_FLTDIV
	       : flags & FLAG_OVERFLOW			  ? FPE_FLTOVF
	       : flags & (FLAG_UNDERFLOW | FLAG_DENORMAL) ? FPE_FLTUND
							  : FPE_FLTRES;
}

/*
 * An exact tiny result traps and sets the flag, but sets none when masked. So the flag may be the
 * trap's doing, unless we saw it set before and the flags have not been cleared since.
 */
static bool doubts_underflow(uint32_t mxcsr)
{
	const unsigned seen = fpe_thread.flags;

	return (mxcsr & FLAG_UNDERFLOW) && (!(seen & FLAG_UNDERFLOW) || (seen & ~mxcsr));
}

/* Flushed to zero, even an exact one sets the flag. */
static bool has_tiny_result(const struct replay *replay, ucontext_t *context)
{
	const uint32_t mxcsr = context->uc_mcontext.fpregs->mxcsr;

	context->uc_mcontext.fpregs->mxcsr |= FLUSH_TO_ZERO;

	const unsigned raised = replay_try(replay, context);
	context->uc_mcontext.fpregs->mxcsr = mxcsr;
	return raised & FLAG_UNDERFLOW;
}

/* Returns the flags that it has raised. */
static unsigned complete(const struct replay *replay, ucontext_t *context)
{
	struct _libc_fpstate *state = context->uc_mcontext.fpregs;
	const bool doubts = doubts_underflow(state->mxcsr);
	const bool is_tiny = doubts && has_tiny_result(replay, context);
	const unsigned raised = replay_commit(replay, context);

	if (is_tiny || (doubts && !(raised & TRACED_FLAGS)))
		state->mxcsr &= ~(uint32_t)FLAG_UNDERFLOW;
	state->mxcsr |= raised;
	fpe_thread.flags = state->mxcsr & ALL_FLAGS;
	return raised;
}

static void record(unsigned raised, const struct trace_caller *place)
{
	static const unsigned flags[] = {
		[FPE_INVALID] = FLAG_INVALID,
		[FPE_DIVIDE] = FLAG_DIVIDE,
		[FPE_OVERFLOW] = FLAG_OVERFLOW,
		[FPE_UNDERFLOW] = FLAG_UNDERFLOW,
	};

	for (enum fpe_type type = 0; type < FPE_GAP; type++)
		if (raised & flags[type])
			trace_emit(TRACED_FPE, type, place, NULL, 0);
}

/* False if the thread should be disarmed. */
static bool tell(unsigned raised, const struct trace_caller *place)
{
	if (!fpe_is_wanted())
		return false;
	if (!trace_is_recording(TRACED_FPE))
		return ++fpe_thread.paused_traps < MAX_PAUSED_TRAPS;
	fpe_thread.paused_traps = 0;
	record(raised, place);
	return true;
}

static bool is_programs_trap(unsigned raised, unsigned own)
{
	return (raised & own) || ((own & FLAG_UNDERFLOW) && !(raised & TRACED_FLAGS));
}

/* False if the trap is one that the program asked for. */
static bool take_trap(siginfo_t *info, ucontext_t *context)
{
	struct _libc_fpstate *state = context->uc_mcontext.fpregs;
	const greg_t *registers = context->uc_mcontext.gregs;
	const struct trace_caller place = { (uint64_t)registers[REG_RIP],
					    (uint64_t)registers[REG_RSP],
					    (uint64_t)registers[REG_RBP], NULL };
	const unsigned ours = fpe_ours(fpe_control_of(state));
	const unsigned own = fpe_unmasked(state->mxcsr) & ~ours;
	struct replay replay;

	if (!ours)
		return false;
	/* Under a breakpoint that we were not told of, for one. It then runs again where it is. */
	if (!replay_prepare(context, is_marked(info) ? (uint8_t)info->si_errno : *PC_OF(context),
			    &replay)) {
		if (doubts_underflow(state->mxcsr))
			state->mxcsr &= ~(uint32_t)FLAG_UNDERFLOW;
		state->mxcsr |= ours << MASK_SHIFT;
		fpe_tell_gap();
		return true;
	}

	const unsigned raised = own ? replay_try(&replay, context) : 0;
	if (is_programs_trap(raised, own)) {
		info->si_code = code_of((state->mxcsr | raised) & own);
		tell(raised & own, &place);
		return false;
	}
	if (!tell(complete(&replay, context), &place))
		state->mxcsr |= ours << MASK_SHIFT;
	return true;
}

void fpe_trap_handle(int number, siginfo_t *info, ucontext_t *context)
{
	(void)number;
	if (!IS_SIMD_TRAP(info, context) || !take_trap(info, context))
		pass_on(info, context);
}

/* The program's own handler says which stack to use, and whether a sent signal interrupts calls. */
static int install(void)
{
	const int manner = is_function(&programs_action)
				   ? programs_action.sa_flags & (SA_RESTART | SA_ONSTACK)
				   : SA_RESTART;
	struct sigaction ours = {
		.sa_sigaction = fpe_trap_entry,
		.sa_flags = SA_SIGINFO | manner,
	};

	memset(&ours.sa_mask, 0xff, sizeof(ours.sa_mask));

	const int result = real_sigaction(SIGFPE, &ours, NULL);
	installed_handler = kernels_handler();
	return result;
}

bool fpe_trap_install(void)
{
	struct sigaction old;

	if (!real_sigaction) /* before the hooks divert it */
		real_sigaction = REAL(sigaction);
	if (real_sigaction(SIGFPE, NULL, &old))
		return false;
	if (old.sa_sigaction != fpe_trap_entry)
		programs_action = old;
	return !install();
}

void fpe_trap_defend(void)
{
	if (kernels_handler() != installed_handler)
		fpe_trap_install();
}

/* A child of vfork has actions of its own, but its parent's memory. */
static int set_childs_action(const struct sigaction *action, struct sigaction *ret_old)
{
	if (action)
		fpe_load(fpe_disarmed(fpe_current()));

	const int result = real_sigaction(SIGFPE, action, ret_old);
	if (!result && ret_old && ret_old->sa_sigaction == fpe_trap_entry)
		*ret_old = programs_action;
	return result;
}

int fpe_trap_action(const struct sigaction *action, struct sigaction *ret_old)
{
	const struct sigaction old = programs_action;

	if (!fpe_is_own_process())
		return set_childs_action(action, ret_old);
	if (action) {
		programs_action = *action;
		install();
	}
	if (ret_old)
		*ret_old = old;
	return 0;
}

/* A trap in another thread meanwhile would be fatal. */
bool fpe_trap_uncover_ignoring(void)
{
	struct sigaction current;
	struct stat threads = { 0 };

	if (programs_action.sa_handler != SIG_IGN || real_sigaction(SIGFPE, NULL, &current) ||
	    current.sa_sigaction != fpe_trap_entry || KERNEL(stat, "/proc/self/task", &threads) ||
	    threads.st_nlink != LINKS_OF_ONE_THREAD)
		return false;
	set_plain_action(SIG_IGN);
	return true;
}

void fpe_trap_reinstall(void)
{
	install();
}
