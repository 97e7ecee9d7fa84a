/*
 * The thread that is the tracer. PTRACE_DETACH needs every tracee stopped, which would interrupt
 * those that are blocked. When a tracer thread ends, the kernel lets them go without a stop.
 */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

#include "collector/base/error.h"

struct worker {
	pthread_t thread;
	pid_t tid;
	bool is_running;
	sem_t asked, done;
	void (*job)(void *context);
	void *context;
};

MUST_CHECK struct error *worker_init(struct worker *worker);
/* Returns once the kernel has released the tracees. */
void worker_deinit(struct worker *worker);
/* Run @job on the thread and wait for it, so that the two never run at once and need no locks. */
void worker_run(struct worker *worker, void (*job)(void *context), void *context);
