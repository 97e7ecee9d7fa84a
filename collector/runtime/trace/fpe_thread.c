#include "config.h"

#include "collector/runtime/trace/fpe_thread.h"

#include "collector/format/kind_fpe.h"
#include "collector/runtime/kernel.h"
#include "collector/runtime/session.h"

TRACE_THREAD_LOCAL volatile struct fpe_thread fpe_thread;
static pid_t own_pid;

struct fpe_control fpe_current(void)
{
	struct fpe_control control;

	__asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(control.mxcsr), "=m"(control.x87));
	return control;
}

void fpe_load(uint32_t mxcsr)
{
	__asm__ volatile("ldmxcsr %0" : : "m"(mxcsr) : "memory");
}

/* Hardly a program traps on underflow, so an MXCSR that masks it is the program's own work. */
unsigned fpe_ours(struct fpe_control control)
{
	const unsigned unmasked = fpe_unmasked(control.mxcsr);

	return unmasked & FLAG_UNDERFLOW ? unmasked & TRACED_FLAGS & control.x87 : 0;
}

uint32_t fpe_disarmed(struct fpe_control control)
{
	return control.mxcsr | fpe_ours(control) << MASK_SHIFT;
}

bool fpe_is_armed(struct fpe_control control)
{
	return (fpe_unmasked(control.mxcsr) & TRACED_FLAGS) == TRACED_FLAGS;
}

uint32_t fpe_arm(struct fpe_control control)
{
	fpe_thread.flags = control.mxcsr & ALL_FLAGS;
	if ((fpe_disarmed(control) >> MASK_SHIFT ^ control.x87) & TRACED_FLAGS)
		return control.mxcsr;
	fpe_thread.was_armed = true;
	fpe_thread.has_gap = false;
	fpe_thread.masked_ticks = 0;
	return control.mxcsr & ~((uint32_t)TRACED_FLAGS << MASK_SHIFT);
}

bool fpe_is_wanted(void)
{
	return trace_is_on(TRACED_FPE) && session_key();
}

void fpe_tell_gap(void)
{
	if (fpe_thread.has_gap || !trace_is_recording(TRACED_FPE))
		return;
	fpe_thread.has_gap = true;
	trace_emit(TRACED_FPE, FPE_GAP, NULL, NULL, 0);
}

void fpe_own_process(void)
{
	own_pid = kernel_pid();
}

bool fpe_is_own_process(void)
{
	return own_pid == kernel_pid();
}

bool fpe_blocks(const sigset_t *set)
{
	return set->__val[0] & signal_bit(SIGFPE);
}

/* Returns whether SIGFPE was blocked. */
static bool change_mask(int how, bool changes)
{
	const uint64_t bit = signal_bit(SIGFPE);
	uint64_t old = 0;

	KERNEL(rt_sigprocmask, how, changes ? &bit : NULL, &old, sizeof(old));
	return old & bit;
}

struct fpe_aside fpe_step_aside(void)
{
	const bool was_aside = fpe_thread.is_aside;
	bool blocks = fpe_thread.seems_blocked;

	/* A child of vfork leaves its parent's memory be: its exec never comes back to undo this.
	 */
	if (fpe_is_own_process()) {
		fpe_thread.is_aside = true;
	} else {
		blocks = blocks && fpe_thread.released_in != kernel_pid();
		fpe_thread.released_in = kernel_pid();
	}

	const struct fpe_control control = fpe_current();
	fpe_load(fpe_disarmed(control));
	return (struct fpe_aside){ fpe_is_armed(control), change_mask(SIG_BLOCK, blocks),
				   was_aside };
}

/*
 * A handler starts out disarmed, and its return changes the mask unseen. So a block is taken over
 * only from a thread that was armed, or had done so before.
 */
void fpe_step_back(const struct fpe_aside *aside)
{
	if (aside->was_aside || !fpe_is_own_process())
		return;

	const bool is_wanted = fpe_is_wanted();
	const bool takes_over =
		is_wanted && !aside->was_blocked && (aside->was_armed || fpe_thread.seems_blocked);
	const bool is_blocked = change_mask(SIG_BLOCK, false);

	if (!aside->was_blocked || !is_blocked)
		fpe_thread.seems_blocked = is_blocked && takes_over;
	/* A SIGFPE that is pending arrives here, and blocks it for good. */
	if (is_blocked && takes_over)
		change_mask(SIG_UNBLOCK, true);
	if (is_wanted && (aside->was_armed || aside->was_blocked) &&
	    (!is_blocked || (takes_over && fpe_thread.seems_blocked)))
		fpe_load(fpe_arm(fpe_current()));
	fpe_thread.is_aside = false;
}

void fpe_take_thread(void)
{
	fpe_step_aside();
	fpe_step_back(&(struct fpe_aside){ .was_armed = true });
}
