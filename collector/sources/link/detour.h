/*
 * Sends one thread through the stub with ptrace. Its whole state goes on its own stack first, as a
 * signal frame, so from any moment on it comes back by itself if we die. This is x86-64.
 */
#pragma once

#include <sys/user.h>

#include "collector/sources/link/stub.h"
#include "collector/sources/source.h"

struct detour {
	struct process *process;
	struct source *lender; /* that traces the process already, on the calling thread; or NULL */
	pid_t tid;
	struct user_regs_struct registers; /* as they are to be when we let go */
	int signal;			   /* that it was about to take */
	bool is_stopped;
};

/* Whether the thread waits in a call that would fail if we died while we held it. */
bool detour_is_risky(pid_t pid, pid_t tid);
/* Have @lender serve the stops of all threads but @kept. @process is not ended by that. */
void detour_serve_others(struct source *lender, const struct process *process, pid_t kept);
/* Stop the thread. An errnum of ESRCH or EAGAIN calls for another try. */
MUST_CHECK struct error *detour_begin(struct detour *detour, struct process *process, pid_t tid,
				      struct source *lender);
/* Run the stub, and put the thread back where it was. *@ret_result is what the stub returned. */
MUST_CHECK struct error *detour_run(struct detour *detour, const struct stub *stub,
				    uint64_t deadline, uint64_t *ret_result);
/* Let go of it, also after an error. One that will not stop is free once the calling thread ends.
 */
void detour_end(struct detour *detour);
