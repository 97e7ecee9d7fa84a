/* Whether a stopped thread may call dlopen, which takes the loader's locks and allocates. */
#pragma once

#include "collector/arch/registers.h"
#include "collector/object/proc_maps.h"
#include "collector/sources/link/exports.h"
#include "collector/sources/process.h"

struct safety {
	struct process *process;
	struct exports exports;
	struct proc_maps maps;
	uint64_t loader; /* where it is mapped */
};

void safety_init(struct safety *safety, struct process *process);
void safety_deinit(struct safety *safety);
/* Again, after the process has run. */
void safety_read_maps(struct safety *safety);

/* A thread may hold a lock that we need. All zeroes if it holds none. */
struct danger {
	const char *place;	 /* as in "inside the dynamic loader" */
	bool is_only_for_dlopen; /* a runtime that is loaded can still be called */
	uint64_t way_out;	 /* the address to which it returns once out of there, or 0 */
};

/* @system_call is the one that it is in, or negative. */
struct danger safety_find_lock(struct safety *safety, const struct registers *registers,
			       long system_call);
/* NULL, or why a call on its stack is not safe, in the same form. */
const char *safety_check_stack(const struct safety *safety, uint64_t sp);
