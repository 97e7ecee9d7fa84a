/* The deadlocks of a session. The filter leaves one whole if it leaves any of its events. */
#pragma once

#include "collector/format/kind_deadlock.h"
#include "viewer/analysis/locks.h"

struct deadlock_lock {
	bool is_known;
	enum deadlock_role role;
	enum lock_mode mode;
	uint64_t address, module, offset;
	uint32_t stack; /* in its experiment */
};

/* It wants what the next one holds. */
struct deadlock_thread {
	uint64_t thread, lost_owner;
	struct deadlock_lock held, wanted;
};

struct deadlock {
	size_t number; /* from 1, whatever the filter */
	size_t experiment;
	uint64_t stored_id, time;
	enum deadlock_type type;
	bool passes_filter;
	VECTOR(struct deadlock_thread) threads;
};

struct deadlocks {
	struct lock_report names;	/* has the placer, and no locks */
	VECTOR(struct deadlock *) list; /* by type, actual ones first */
	bool has_order;			/* potential ones were looked for */
};

bool deadlocks_were_sought(const struct session *session);
MUST_CHECK struct error *deadlocks_read(const struct session *session, struct deadlocks *ret);
void deadlocks_deinit(struct deadlocks *deadlocks);
/* Its variable, or else its address. Not for a join. Free it. */
char *deadlocks_lock_name(struct deadlocks *deadlocks, const struct deadlock *deadlock,
			  const struct deadlock_lock *lock);
