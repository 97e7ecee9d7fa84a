/* Has a running process load the file `runtime`, if it has not yet, and follow the session `key`.
 */
#pragma once

#include "collector/sources/collection.h"

/* A call that the debugger is to make in a process that it holds. */
struct debugger_call {
	pid_t pid;
	uint64_t function;   /* const char *(void), or 0: returns NULL or why it failed */
	uint64_t stacks[64]; /* the stack pointers of the threads that may make it */
	size_t stack_count;
	bool needs_others; /* another thread holds a lock, and has to run meanwhile */
	uint64_t deadline; /* 0 unless it is under way */

	/* If no thread may make it now: where one is, and addresses at which to ask again. */
	const char *place;
	uint64_t safe_addresses[2];
};

/* Through ptrace. An errnum of EAGAIN says that it may work a moment later. */
MUST_CHECK struct error *inject(struct process *process, const char *runtime, uint64_t key);
/* The same for a call that we can do without: it looks for a safe point only briefly. */
void inject_if_easy(struct process *process, const char *runtime, uint64_t key);
MUST_CHECK struct error *inject_prepare_call(struct process *process, const char *runtime,
					     uint64_t key, struct debugger_call *ret);
/* What keeps the file @runtime out of the process of the live thread @tid for good, or NULL. */
MUST_CHECK struct error *inject_check(pid_t tid, const char *runtime);
/* False while it is stopped, or still runs in the memory of its parent. */
bool inject_is_possible_yet(const struct process *process);
/* The text at @address, which the injected call returned. */
ERROR_RESULT struct error *inject_refusal(struct process *process, uint64_t address);
