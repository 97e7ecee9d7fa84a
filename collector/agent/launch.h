/* Starts a program, but holds it just before exec until recording is ready. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "collector/base/buffer.h"
#include "collector/base/error.h"

struct launch {
	pid_t pid;
	int gate; /* lets the child go, and brings back why exec failed */
	const char *program;
};

/* The file that a shell would run for @name. The error's errnum is ENOENT if there is none. */
MUST_CHECK struct error *launch_find(const char *name, char **ret_path);

/* The child has the caller's descriptors, signal settings and limits as they are now. */
MUST_CHECK struct error *launch_prepare(struct launch *launch, const char *path,
					char *const *arguments);
/* Returns once the program has replaced the child, or could not. See launch_set_environment. */
MUST_CHECK struct error *launch_release(struct launch *launch, const struct buffer *environment);
/* Read NAME=VALUE strings from @fd, up to an empty one, and set them. False if @fd ends first. */
bool launch_set_environment(int fd);
/* Reap a child that will not run the program. */
void launch_abandon(struct launch *launch);
