#include "config.h"

#include "collector/sources/ptrace/worker.h"

#include <sched.h>
#include <signal.h>

#include "collector/sources/procfs.h"

static void *work(void *context)
{
	struct worker *worker = context;

	worker->tid = gettid();
	for (;;) {
		TEMP_FAILURE_RETRY(sem_wait(&worker->asked));
		if (!worker->job)
			return NULL;
		worker->job(worker->context);
		sem_post(&worker->done);
	}
}

struct error *worker_init(struct worker *worker)
{
	sigset_t all, before;

	sem_init(&worker->asked, 0, 0);
	sem_init(&worker->done, 0, 0);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	const int errnum = pthread_create(&worker->thread, NULL, work, worker);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	worker->is_running = errnum == 0;
	return errnum ? error_from_errno(errnum, "cannot start the tracer") : NULL;
}

void worker_deinit(struct worker *worker)
{
	struct task_stat stat;

	if (!worker->is_running)
		return;
	worker->job = NULL;
	sem_post(&worker->asked);
	pthread_join(worker->thread, NULL);
	/* A join returns a moment before the kernel has finished with the thread. */
	while (procfs_stat(getpid(), worker->tid, &stat) && !strchr("ZX", stat.state))
		sched_yield();
	sem_destroy(&worker->asked);
	sem_destroy(&worker->done);
	worker->is_running = false;
}

void worker_run(struct worker *worker, void (*job)(void *context), void *context)
{
	worker->job = job;
	worker->context = context;
	sem_post(&worker->asked);
	TEMP_FAILURE_RETRY(sem_wait(&worker->done));
}
