/* What a thread is blocked on, by the kernel and by glibc's own records in the lock. */
#pragma once

#include "collector/sources/deadlock/finding.h"

struct lock_wait {
	bool is_endless; /* it is in a futex without a time limit, for a lock or not */
	uint64_t object; /* 0 unless that is for a lock or a join */
	enum lock_mode mode;
	pid_t owner;	/* as the process numbers its threads; 0 if readers hold it */
	bool is_shared; /* with other processes */
};

/*
 * Nothing is stopped or changed. @told is what the runtime last said that the thread waits for,
 * or NULL. False if we may not look.
 */
bool waits_read(struct thread *thread, const struct lock_use *told, struct lock_wait *ret);
/* The stack of a thread that stands still. */
stack_id waits_stack(struct thread *thread);
