/* A System V segment costs the target no descriptor, and is in reach after a chroot. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "collector/base/error.h"

/* A segment's key is this plus a byte, so its path in /proc tells it from the program's own. */
#define SHARED_MEMORY_KEY 0x64776c00U
#define SHARED_MEMORY_PATH "/SYSV64776c"

struct shared_memory {
	void *address;
	uint64_t key; /* see ring_key: the segment's id, and a random token that is not 0 */
};

/* @user is who the target runs as. The segment goes when the last process lets go of it. */
MUST_CHECK struct error *shared_memory_create(size_t size, uid_t user, struct shared_memory *ret);
void shared_memory_release(void *address);
