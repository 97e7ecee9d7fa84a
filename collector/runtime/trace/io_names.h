/*
 * What each descriptor stands for. The kernel is asked when one is first used, and the agent told;
 * the answer holds until it is forgotten. All of this keeps errno and is safe in a signal handler.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* For `file` in struct io_call. */
uint64_t io_name_of_descriptor(int descriptor);
/* The same for a @path that could not be opened, as openat takes it. */
uint64_t io_name_of_path(int folder, const char *path);

void io_names_forget(int descriptor);
void io_names_forget_range(unsigned first, unsigned last);
/* Start afresh, in this process. */
void io_names_reset(void);
/* False in a child of vfork, which has our memory but descriptors of its own. */
bool io_names_are_ours(void);
