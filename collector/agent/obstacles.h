/*
 * Why the kernel says no. It gives one errno for many causes, so the cause is found by asking what
 * else is allowed. Nothing here stops or signals a process.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "collector/base/error.h"

/* Both are NULL where nothing is in the way. */
struct obstacle {
	char *cause;
	char *remedy; /* what to do about it, as an order */
};

void obstacle_deinit(struct obstacle *obstacle);
/* Cause and remedy as one error, or NULL. */
MUST_CHECK struct error *obstacle_error(const struct obstacle *obstacle);

/* To any look inside @pid, whatever the engine and with or without a debugger. */
struct obstacle obstacle_to_reading(pid_t pid);
/* In these two, @pid 0 stands for a program that we start ourselves. */
struct obstacle obstacle_to_perf(pid_t pid);
struct obstacle obstacle_to_ptrace(pid_t pid);
/* To attaching to a process of our user that is not our descendant. */
struct obstacle obstacle_to_strangers(void);
/* The kernel takes perf events off a program that starts with more rights than its parent. */
struct obstacle obstacle_to_launch(const char *path);

/* Whether we may trace processes of any user. */
bool obstacles_are_waived(void);
/* The number in /proc/sys/kernel/@name. False if this kernel has no such setting. */
bool obstacles_setting(const char *name, long *ret);
