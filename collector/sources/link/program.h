/* Which programs the runtime can be loaded into. */
#pragma once

#include <sys/types.h>

/* Why not into the file at @path, as in "is statically linked"; or NULL. */
const char *program_obstacle(const char *path);
/* The same for what @pid runs. */
const char *program_obstacle_of(pid_t pid);
/* The same for heap tracing alone. */
const char *program_heap_obstacle(const char *path);
