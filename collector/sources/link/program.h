/* Which programs the runtime can be loaded into. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Why not into the file at @path, as in "is statically linked"; or NULL. */
const char *program_obstacle(const char *path);
/* The same for what @pid runs. */
const char *program_obstacle_of(pid_t pid);
/* The same for heap tracing alone. */
const char *program_heap_obstacle(const char *path);
/* Whether the file was built with ThreadSanitizer. */
bool program_has_thread_sanitizer(const char *path);
