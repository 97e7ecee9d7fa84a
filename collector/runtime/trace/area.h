/* This process's membership of the agent's area. All of it is safe in a signal handler. */
#pragma once

#include <sys/types.h>

#include "collector/runtime/trace/trace.h"

enum {
	MAX_REPORTED_RANGES = 8000
};

/* The kernel zeroes this in a child, however it was forked. */
struct membership {
	/* Changes whenever a thread has to look at the rest again. 0 in a new child. */
	_Atomic uint64_t epoch;
	_Atomic uint64_t image; /* see struct trace_chunk */
	_Atomic pid_t pid;
	_Atomic uint32_t lane_count;
	_Atomic uint32_t range_count; /* see reported.c */
	_Atomic uint64_t ranges[MAX_REPORTED_RANGES];
};

/* Never NULL. */
extern struct membership *membership;
/* How often code has been unmapped. */
extern _Atomic uint32_t area_unloads;

bool area_is_joined(uint64_t key);
/* Returns NULL, or why it cannot. */
const char *area_join(uint64_t key);
void area_leave(void);
void area_forked(void);
void area_note_unload(void);
/* NULL if there is none. Otherwise `membership` is filled in. It stays writable once it is left. */
struct trace_area *area_current(void);

/* Waits for an agent that is behind, but not for long. Returns TRACE_CHUNKS if there is none. */
size_t area_take_chunk(struct trace_area *area);
void area_count_loss(void);

/* Zeroed memory that is not from the program's heap, or NULL. */
void *area_private_memory(size_t size);
