/* Undoes what being traced would otherwise do to a program. Each needs the thread stopped. */
#pragma once

#include <sys/user.h>

#include "collector/arch/call_stop.h"
#include "collector/sources/process.h"
#include "collector/sources/ptrace/stops.h"

/* A thread's run of restarts of one call. */
struct restarts {
	uint64_t first_at;
	uint64_t slices; /* in its schedule at the latest */
};

/* Stops at a call are no sign of a new one, but a result that the program gets is. */
void repair_note_call(const struct thread *thread, struct restarts *restarts,
		      const struct call_stop *stop);
/* Whether a call that ends with these registers may have been cut short. */
bool repair_may_be_needed(const struct user_regs_struct *registers);
/* Make a system call that @stop interrupted go on, if untraced it would have. */
void repair_call(struct thread *thread, struct restarts *restarts, const struct stop *stop,
		 const struct user_regs_struct *registers);

/*
 * A set-user-ID program does not get its privileges under an unprivileged tracer. If @pid has
 * just executed one, arrange that it does so again, and return true: it must then be detached.
 */
bool repair_privileges(pid_t pid);
