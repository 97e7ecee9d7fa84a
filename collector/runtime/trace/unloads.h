/*
 * Learns of every object that is unloaded, also by libc itself, while the loader still holds its
 * lock: so before another can take its addresses. The loader frees each one's link_map then.
 */
#pragma once

#include <stdbool.h>

/* What the loader would call instead of us. A hook on `free` goes in here. */
extern void *unloads_next_free;

/* These may be repeated, and are not safe in a signal handler. */
void unloads_watch(void);
void unloads_unwatch(void);
bool unloads_are_watched(void);
