#include "config.h"

#include "collector/sources/link/program.h"

#include <fcntl.h>

#include "collector/base/cleanup.h"
#include "collector/format/loadable.h"
#include "collector/format/trace_heap.h"
#include "collector/sources/link/exports.h"
#include "collector/sources/procfs.h"

const char *program_obstacle(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	return loadable_obstacle(loadable_inspect(fd));
}

const char *program_heap_obstacle(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	return fd >= 0 && exports_file_has(fd, "malloc") ? HEAP_BUILT_IN : NULL;
}

const char *program_obstacle_of(pid_t pid)
{
	AUTO_CLOSE int fd = procfs_open(pid, 0, "exe");

	return loadable_obstacle(loadable_inspect(fd));
}
