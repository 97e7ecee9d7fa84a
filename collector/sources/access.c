#include "config.h"

#include "collector/sources/access.h"

#include <fcntl.h>

#include "collector/sources/collection.h"

int access_memory(struct process *process)
{
	const struct access_proxy *proxy = process->collection->target.proxy;

	/* A descriptor stays with the image that it was opened on, so not before the exec. */
	if (process->tried_memory || process->awaits_exec)
		return process->memory_fd;

	AUTO_FREE char *path = xasprintf("/proc/%d/mem", process->pid);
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
