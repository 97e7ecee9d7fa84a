/* How the rest of the runtime drives tracing. Threads need no notice of their start or end. */
#pragma once

#include <stdint.h>

/*
 * Join the area that tracing_key names, or leave it if @key is 0, and start and stop kinds as it
 * says. Returns NULL, or why a kind cannot start; the others run. The session must be open, and the
 * agent told of this program. Not safe in a signal handler, nor inside the loader or malloc.
 * Pause, stack depth and parameters need no call, and a kind is silent as soon as the agent says.
 */
const char *trace_follow(uint64_t key);
/* Let go of the area. Hooks stay, and pass calls on. Safe in a signal handler. */
void trace_close(void);
/* In the child of a fork. */
void trace_forked(void);
/* After dlclose. Safe in a signal handler. */
void trace_objects_unloaded(void);
