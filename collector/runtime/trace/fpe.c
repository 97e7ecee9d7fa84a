#include "config.h"

#include "collector/runtime/trace/fpe.h"

#include <errno.h>

#include "collector/runtime/kernel.h"
#include "collector/runtime/signals.h"
#include "collector/runtime/trace/fpe_hooks.h"
#include "collector/runtime/trace/fpe_thread.h"
#include "collector/runtime/trace/fpe_trap.h"
#include "collector/runtime/trace/fpe_watch.h"

static bool has_started; /* ever: the handler and the hooks then stay */
/* For GDB, which may then arm the threads that it has stopped. */
EXPORTED volatile int dwell_runtime_traces_fpe;

static const char *start(void)
{
	const int saved_errno = errno;

	if (!replay_init())
		return "the system denies it the executable memory that fpetrace needs";
	if (!fpe_trap_install())
		return "it cannot handle SIGFPE";
	has_started = true;
	fpe_own_process();
	fpe_hooks_install();
	signals_install();
	fpe_watch_stop();
	fpe_watch_self();
	if (fpe_watch_other_threads()) {
		trace_warn("threads that block all signals cannot be reached, so their "
			   "floating-point exceptions are not counted");
		fpe_tell_gap();
	}
	dwell_runtime_traces_fpe = true;
	errno = saved_errno;
	return NULL;
}

/* Each thread disarms itself at its next trap. */
static void stop(void)
{
	dwell_runtime_traces_fpe = false;
	fpe_watch_stop();
}

static void forked(void)
{
	fpe_own_process();
	fpe_watch_forget();
	fpe_watch_self();
}

const struct traced_kind_ops fpe_ops = { .start = start, .stop = stop, .forked = forked };

/*
 * It runs after the runtime's first constructor, which starts the kinds. A runtime that is injected
 * starts them later, in a call whose registers are thrown away; a tick arms that thread.
 */
static __attribute__((constructor)) void take_main_thread(void)
{
	if (has_started)
		fpe_take_thread();
}

/* The last tick may be long ago, or the run too short for one. */
static __attribute__((destructor)) void check_last_thread(void)
{
	if (has_started && fpe_thread.was_armed && !fpe_is_armed(fpe_current()))
		fpe_tell_gap();
}
