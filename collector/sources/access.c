#include "config.h"

#include "collector/sources/access.h"

#include <fcntl.h>

#include "collector/sources/collection.h"

/* Once the main thread has exited, only the other threads' folders show the memory. */
static pid_t live_thread(const struct process *process)
{
	vector_for_each (thread, &process->threads)
		if (!procfs_is_ending(process->pid, (*thread)->tid))
			return (*thread)->tid;
	return process->pid;
}

int access_memory(struct process *process)
{
	const struct access_proxy *proxy = process->collection->target.proxy;

	/* A descriptor stays with the image that it was opened on, so not before the exec. */
	if (process->tried_memory || process->awaits_exec)
		return process->memory_fd;

	const pid_t reader = live_thread(process);
	AUTO_FREE char *path = xasprintf("/proc/%d/mem", reader);
	process->tried_memory = true;
	process->memory_fd = open(path, O_RDWR | O_CLOEXEC);
	if (process->memory_fd < 0 && proxy && (errno == EACCES || errno == EPERM))
		process->memory_fd = proxy->open_memory(process->pid);
	return process->memory_fd;
}

size_t access_read_memory(void *process, uint64_t address, void *out, size_t size)
{
	const ssize_t got = pread(access_memory(process), out, size, (off_t)address);

	return got > 0 ? (size_t)got : 0;
}
