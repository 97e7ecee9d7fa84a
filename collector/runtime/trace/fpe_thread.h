/*
 * What tracing changes in a thread. An *armed* thread has the four exceptions unmasked in MXCSR,
 * and must never have SIGFPE blocked: the kernel would kill it at the first. The x87 control word
 * is left alone, and so tells which traps the program itself has enabled, since fenv sets both.
 */
#pragma once

#include <signal.h>

#include "collector/runtime/trace/fpe_replay.h"
#include "collector/runtime/trace/trace.h"

struct fpe_thread {
	unsigned flags;	       /* of MXCSR, when we last saw them */
	unsigned paused_traps; /* since it last recorded one */
	unsigned masked_ticks; /* in a row */
	pid_t released_in;     /* the child of vfork that no longer heeds `seems_blocked` */
	bool seems_blocked;    /* the program has blocked SIGFPE, and the kernel has not */
	bool is_aside;	       /* between fpe_step_aside and fpe_step_back */
	bool was_armed;	       /* ever */
	bool has_gap;	       /* that has been told, since it was last armed */
};

extern TRACE_THREAD_LOCAL volatile struct fpe_thread fpe_thread;

/* The two control registers, of the caller or of a context. */
struct fpe_control {
	uint32_t mxcsr;
	uint16_t x87;
};

struct fpe_control fpe_current(void);
void fpe_load(uint32_t mxcsr);

static inline struct fpe_control fpe_control_of(const struct _libc_fpstate *state)
{
	return (struct fpe_control){ state->mxcsr, state->cwd };
}

static inline unsigned fpe_unmasked(uint32_t mxcsr)
{
	return ~mxcsr >> MASK_SHIFT & ALL_FLAGS;
}

/* The exceptions that trap only for our sake. */
unsigned fpe_ours(struct fpe_control control);
/* The MXCSR that the program would have untraced. */
uint32_t fpe_disarmed(struct fpe_control control);
bool fpe_is_armed(struct fpe_control control);
/* For the calling thread. It stays as it is if the program has traps of its own in MXCSR alone. */
uint32_t fpe_arm(struct fpe_control control);

/* Whether an agent is there to be told. */
bool fpe_is_wanted(void);
/* The calling thread has run untraced, or is about to. */
void fpe_tell_gap(void);
/* In a process that starts tracing, and in the child of a fork. */
void fpe_own_process(void);
/* False in a child of vfork, whose memory is its parent's. */
bool fpe_is_own_process(void);
bool fpe_blocks(const sigset_t *set);

struct fpe_aside {
	bool was_armed, was_blocked, was_aside;
};

/* Give the thread the MXCSR and the signal mask that the program thinks it has. */
struct fpe_aside fpe_step_aside(void);
/* Go on from whatever they are now. */
void fpe_step_back(const struct fpe_aside *aside);
/* Arm the calling thread, which is in no signal handler. */
void fpe_take_thread(void);

#define FPE_ASIDE \
	__attribute__((cleanup(fpe_step_back), unused)) const struct fpe_aside aside = \
		fpe_step_aside()
