#include "config.h"

#include "collector/sources/perf/fd_store.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#ifndef CLOSE_RANGE_UNSHARE
#define CLOSE_RANGE_UNSHARE (1U << 1)
#endif

enum {
	SHARE_OF_LIMIT = 4,
	KEEPER_STACK_SIZE = 256 << 10,
};

struct fd_keeper {
	pthread_t thread;
	sem_t asked, done;
	fd_list fds;
	int errnum;	   /* why it has no table of its own */
	fd_visitor *visit; /* NULL tells it to end */
	void *context;
};

static rlim_t descriptor_limit(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	return limit.rlim_cur;
}

static void visit_each(const fd_list *fds, fd_visitor *visit, void *context)
{
	vector_for_each (fd, fds)
		visit(*fd, context);
}

static void close_one(int fd, void *context UNUSED)
{
	close(fd);
}

static int compare_fds(const void *a, const void *b)
{
	return COMPARE(*(const int *)a, *(const int *)b);
}

/* A copy of any other descriptor would keep a pipe from ending, or a file locked. */
static bool take_own_table(fd_list *fds)
{
	const rlim_t limit = descriptor_limit();
	size_t next = 0;

	/* Containers often deny unshare, and kernels before 5.9 lack close_range. */
	if (syscall(SYS_close_range, ~0U, ~0U, CLOSE_RANGE_UNSHARE) && unshare(CLONE_FILES))
		return false;
	vector_sort(fds, compare_fds);
	for (int fd = 0; (rlim_t)fd < limit; fd++) {
		if (next < fds->count && fds->items[next] == fd)
			next++;
		else
			close(fd);
	}
	return true;
}

static void *keep(void *argument)
{
	struct fd_keeper *keeper = argument;

	keeper->errnum = take_own_table(&keeper->fds) ? 0 : errno;
	for (;;) {
		sem_post(&keeper->done);
		TEMP_FAILURE_RETRY(sem_wait(&keeper->asked));
		if (!keeper->visit)
			return NULL;
		visit_each(&keeper->fds, keeper->visit, keeper->context);
	}
}

static void ask(struct fd_keeper *keeper, fd_visitor *visit, void *context)
{
	keeper->visit = visit;
	keeper->context = context;
	sem_post(&keeper->asked);
	if (visit)
		TEMP_FAILURE_RETRY(sem_wait(&keeper->done));
	else
		pthread_join(keeper->thread, NULL);
}

/* Returns 0 or an errno. Signals are left to the caller's thread. */
static int start_thread(struct fd_keeper *keeper)
{
	pthread_attr_t attributes;
	sigset_t all, before;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, KEEPER_STACK_SIZE);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	const int errnum = pthread_create(&keeper->thread, &attributes, keep, keeper);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	if (errnum)
		return errnum;
	TEMP_FAILURE_RETRY(sem_wait(&keeper->done));
	if (keeper->errnum)
		ask(keeper, NULL, NULL);
	return keeper->errnum;
}

static struct error *hand_over(struct fd_store *store)
{
	AUTO_FREE struct fd_keeper *keeper = NEW(struct fd_keeper);

	sem_init(&keeper->asked, 0, 0);
	sem_init(&keeper->done, 0, 0);
	keeper->fds = store->own;

	const int errnum = start_thread(keeper);
	if (errnum)
		return error_from_errno(errnum,
					"`ulimit -n` is too low for so many threads, and no "
					"thread can be started to hold descriptors");
	visit_each(&store->own, close_one, NULL);
	store->own = (fd_list){ 0 };
	vector_push(&store->keepers, TAKE(keeper));
	return NULL;
}

struct error *fd_store_add(struct fd_store *store, int fd)
{
	vector_push(&store->own, fd);
	return store->own.count < descriptor_limit() / SHARE_OF_LIMIT ? NULL : hand_over(store);
}

void fd_store_visit(const struct fd_store *store, fd_visitor *visit, void *context)
{
	vector_for_each (keeper, &store->keepers)
		ask(*keeper, visit, context);
	visit_each(&store->own, visit, context);
}

void fd_store_deinit(struct fd_store *store)
{
	/* A thread's table is closed only after it can be joined, which would be too late. */
	fd_store_visit(store, close_one, NULL);
	vector_for_each (keeper, &store->keepers) {
		ask(*keeper, NULL, NULL);
		vector_deinit(&(*keeper)->fds);
		free(*keeper);
	}
	vector_deinit(&store->keepers);
	vector_deinit(&store->own);
}
