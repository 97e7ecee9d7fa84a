/*
 * Lets a program steer the Dwell experiment that records it. Link with -lcollectorAPI.
 *
 * Outside an experiment a call costs a few nanoseconds and does nothing. Inside one it has taken
 * effect when it returns. Every call is safe in threads and in signal handlers, and keeps errno.
 *
 * SPDX-License-Identifier: MIT
 * Copyright (c) the Dwell authors. The licence is in LICENSE.collectorAPI, with Dwell's manual.
 */
#ifndef COLLECTORAPI_H
#define COLLECTORAPI_H

#include <pthread.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The code from `offset` in a function on comes from source line `lineno`. */
typedef struct Lineno {
	unsigned int offset;
	unsigned int lineno;
} Lineno;

/* Take a sample point. The label may be NULL. */
void collector_sample(const char *name);

/* Stop recording events, and start again. The calls do not nest. */
void collector_pause(void);
void collector_resume(void);

/* The same for one thread. It is recorded while neither it nor the experiment is paused. */
void collector_thread_pause(pthread_t thread);
void collector_thread_resume(pthread_t thread);

/* Close the experiment. The program runs on. */
void collector_terminate_expt(void);

/*
 * Name `size` bytes of generated code at `vaddr`, until they are unloaded or named again.
 * `alias`, `sourcename` and `lntable` may be NULL. The table's offsets ascend.
 */
void collector_func_load(const char *name, const char *alias, const char *sourcename, void *vaddr,
			 int size, int lntsize, const Lineno *lntable);
void collector_func_unload(void *vaddr);

#ifdef __cplusplus
}
#endif

#endif
