/* The waits that the filter leaves, by synchronization object, with who waited and who held it. */
#pragma once

#include "collector/format/kind_sync.h"
#include "viewer/analysis/stack_list.h"

enum lock_group {
	LOCKS_CONTENDED, /* mutexes and read-write locks */
	LOCKS_COUNTING,	 /* semaphores and barriers, which may stand for either of the others */
	LOCKS_IDLE,	 /* conditions and joins */
	LOCK_GROUP_COUNT,
};

/* The waits at one call stack, or those that its releases ended. */
struct lock_site {
	node_id node; /* in the report's placer */
	uint64_t time, count;
	VECTOR(uint64_t) threads; /* their ids, rising */
};

struct lock_sites {
	VECTOR(struct lock_site) list; /* most time first */
	struct map indexes;	       /* from 1, by node */
};

/* A wait whose end is not among the events. */
struct open_wait {
	struct lock *lock;
	node_id node;
	uint64_t thread, time;
	uint64_t owner; /* a tid, or 0 */
};

/* One object in one process. All the joins of a process are one. */
struct lock {
	size_t experiment;
	uint64_t address, module, offset;
	const char *type;
	enum lock_group group;
	uint64_t size; /* of such an object; 0 for joins */
	uint64_t time, count, longest, timeouts;
	struct lock_sites waiters, holders;
	VECTOR(struct open_wait) open_waits;
};

struct lock_report {
	const struct session *session;
	struct placer *placer;
	size_t traced;		     /* how many experiments have this kind of data */
	VECTOR(struct lock *) locks; /* by group, then most time first */
	struct map variables;	     /* by module */
};

MUST_CHECK struct error *lock_report_read(const struct session *session, struct lock_report *ret);
void lock_report_deinit(struct lock_report *report);
/* Its variable or else its address, and its process if there are several. Free it. */
char *lock_name(struct lock_report *report, const struct lock *lock);
