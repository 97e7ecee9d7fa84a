#include "config.h"

#include "collector/sources/shared_memory.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/random.h>
#include <sys/shm.h>
#include <unistd.h>

#include "collector/format/ring.h"

static struct error *hand_to(int segment, uid_t user)
{
	struct shmid_ds status;

	if (user == geteuid() || shmctl(segment, IPC_STAT, &status))
		return NULL;
	status.shm_perm.uid = user;
	return shmctl(segment, IPC_SET, &status)
		       ? error_from_errno(errno, "cannot share memory with user %u", user)
		       : NULL;
}

struct error *shared_memory_create(size_t size, uid_t user, struct shared_memory *ret)
{
	uint32_t token;

	if (getrandom(&token, sizeof(token), 0) < 0)
		return error_from_errno(errno, "cannot create shared memory");

	/* The key only gives the mapping its name, and is free again after IPC_RMID. */
	const int flags = IPC_CREAT | IPC_EXCL | SHM_NORESERVE | 0600;
	int segment = shmget((key_t)(SHARED_MEMORY_KEY | (uint32_t)getpid() % 256), size, flags);
	if (segment < 0)
		segment = shmget(IPC_PRIVATE, size, flags);
	if (segment < 0)
		return error_from_errno(errno, "cannot create shared memory");

	void *address = shmat(segment, NULL, 0);
	const bool is_mapped = (intptr_t)address != -1;
	struct error *err = is_mapped ? hand_to(segment, user)
				      : error_from_errno(errno, "cannot map shared memory");
	/* Linux lets others attach until the last one has let go. */
	shmctl(segment, IPC_RMID, NULL);
	if (err && is_mapped)
		shared_memory_release(address);
	*ret = (struct shared_memory){ err ? NULL : address, ring_key(segment, token | 1) };
	return err;
}

void shared_memory_release(void *address)
{
	shmdt(address);
}
