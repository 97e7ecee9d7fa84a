/*
 * The agent's link to the runtime in the processes of a collection, which the signal engine and
 * tracing share: it gets the runtime in, and knows which processes have followed the settings.
 */
#pragma once

#include "collector/sources/collection.h"
#include "collector/sources/link/inbox.h"
#include "collector/sources/link/inject.h"

struct link {
	struct collection *collection;
	unsigned users;
	char *runtime; /* its file */
	struct inbox inbox;
	struct map members; /* by pid */
	struct map said;    /* hashes of warnings */
	uint64_t changed_at;
	struct debugger_call call; /* the latest */
};

/* The collection's link, which is made if it has none. Each call needs a link_release. */
MUST_CHECK struct error *link_acquire(struct collection *collection, struct link **ret);
void link_release(struct link *link);

/* `inbox.control` has changed in a way that each runtime must be called to follow. */
void link_changed(struct link *link);
/*
 * Have @process load the runtime, if need be, and follow the settings. One that the debugger holds
 * waits for link_prepare_call, and so do the @kinds that have just come on. An errnum of EAGAIN
 * says that it may work a moment later.
 */
MUST_CHECK struct error *link_reach(struct link *link, struct process *process, unsigned kinds);
/*
 * Have it remove the hooks of kinds that have gone off, if that is easy. They are silent anyway.
 * For one that the debugger holds, this fills in the target's `parting_call`.
 */
void link_tidy(struct link *link, struct process *process);
/* Whether it has followed the latest change. */
bool link_has_followed(struct link *link, const struct process *process);
/* Whether the runtime has ever spoken from this image. */
bool link_has_joined(struct link *link, const struct process *process);
/*
 * Whether its environment names this link, so that the runtime will speak once it starts. True
 * also while thread @tid executes a program or exits, when that cannot be told.
 */
bool link_may_be_preloaded(const struct link *link, pid_t pid, pid_t tid);
/* The image has ended at @time. */
void link_forget(struct link *link, const struct process *process, uint64_t time);

/* Fill in `call`. It stays empty unless @process waits for one. */
MUST_CHECK struct error *link_prepare_call(struct link *link, struct process *process);
bool link_awaits_call(struct link *link, pid_t pid);
/* Expect no call in @pid any more. Returns the kinds that waited for it. */
unsigned link_cancel_call(struct link *link, pid_t pid);

/* Take in the runtime's records, unless the signal engine does: it passes each to link_hear. */
void link_drain(struct link *link);
void link_hear(struct link *link, const struct ring_record *record);
/* Said once for each @name of a program. */
void link_warn_untraced(struct link *link, const char *name, pid_t pid, const char *cause);
