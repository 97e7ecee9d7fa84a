/* Waits in known ways: waits forms|odd|held|stuck, or waits free COUNT. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
#include <time.h>

#include "tests/targets/cue.h"

#define APART __attribute__((noinline))
#define SHOW(call) show(#call, (errno = 0, call))

enum {
	TURNS = 30,
	HOT_TURNS = 50000,
};

int old_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *until);
__asm__(".symver old_timedwait, pthread_cond_timedwait@GLIBC_2.2.5");

struct queue {
	long length[5];
	pthread_mutex_t lock;
	pthread_cond_t filled;
} queues[3];

static pthread_mutex_t hot, first, second;
static const struct timespec past, invalid = { 0, -1 }, far = { 4000000000, 0 };
static _Atomic int turn, taken;
static _Atomic long waited;

static void show(const char *call, int result)
{
	printf("%s = %d, errno %d\n", call, result, errno);
}

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

static pthread_t start(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, function, argument))
		abort();
	return thread;
}

static void *nothing(void *argument)
{
	return argument;
}

static int nothing_c11(void *argument)
{
	return argument != NULL;
}

/* Each function once. */
static APART void forms(void)
{
	static pthread_mutex_t mutexes[3];
	static pthread_rwlock_t rwlock;
	static pthread_cond_t condition, old;
	pthread_barrier_t barrier;
	sem_t semaphore;
	mtx_t plain, timed;
	cnd_t signal;
	thrd_t thread;

	SHOW(pthread_mutex_lock(&mutexes[0]));
	SHOW(pthread_mutex_timedlock(&mutexes[0], &past));
	SHOW(pthread_mutex_clocklock(&mutexes[1], CLOCK_MONOTONIC, &past));
	SHOW(pthread_rwlock_wrlock(&rwlock));
	SHOW(pthread_rwlock_timedwrlock(&rwlock, &past));
	pthread_rwlock_unlock(&rwlock);
	SHOW(pthread_rwlock_rdlock(&rwlock));
	SHOW(pthread_rwlock_timedrdlock(&rwlock, &past));
	SHOW(pthread_rwlock_clockrdlock(&rwlock, CLOCK_MONOTONIC, &past));
	SHOW(pthread_rwlock_clockwrlock(&rwlock, CLOCK_MONOTONIC, &past));
	SHOW(pthread_cond_timedwait(&condition, &mutexes[0], &past));
	SHOW(old_timedwait(&old, &mutexes[0], &past));
	SHOW(pthread_cond_clockwait(&condition, &mutexes[0], CLOCK_MONOTONIC, &past));
	sem_init(&semaphore, 0, 2);
	SHOW(sem_wait(&semaphore));
	SHOW(sem_timedwait(&semaphore, &past));
	SHOW(sem_clockwait(&semaphore, CLOCK_MONOTONIC, &past));
	pthread_barrier_init(&barrier, NULL, 1);
	SHOW(pthread_barrier_wait(&barrier));
	SHOW(pthread_join(start(nothing, NULL), NULL));
	SHOW(pthread_timedjoin_np(start(nothing, NULL), NULL, &far));
	SHOW(pthread_clockjoin_np(start(nothing, NULL), NULL, CLOCK_REALTIME, &far));
	mtx_init(&plain, mtx_plain);
	mtx_init(&timed, mtx_timed);
	cnd_init(&signal);
	SHOW(mtx_lock(&plain));
	SHOW(mtx_timedlock(&timed, &past));
	SHOW(cnd_timedwait(&signal, &plain, &past));
	thrd_create(&thread, nothing_c11, NULL);
	SHOW(thrd_join(thread, NULL));
}

static void init_mutex(pthread_mutex_t *mutex, int type, int robustness)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_settype(&attributes, type);
	pthread_mutexattr_setrobust(&attributes, robustness);
	pthread_mutex_init(mutex, &attributes);
}

static void *die_holding(void *mutex)
{
	pthread_mutex_lock(mutex);
	return NULL;
}

static void *wait_cancelled(void *semaphore)
{
	pthread_cancel(pthread_self());
	if (semaphore)
		return (void *)(long)sem_wait(semaphore);
	pthread_mutex_lock(&first);
	return (void *)(long)pthread_cond_wait(&queues[0].filled, &first);
}

static int is_cancelled(sem_t *semaphore)
{
	void *result;

	pthread_join(start(wait_cancelled, semaphore), &result);
	return result == PTHREAD_CANCELED;
}

/* What a try in front of the call could change. */
static void odd(void)
{
	pthread_mutex_t checked, recursive, robust;
	pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
	sem_t semaphore;

	init_mutex(&checked, PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_STALLED);
	init_mutex(&recursive, PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_STALLED);
	init_mutex(&robust, PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST);
	SHOW(pthread_mutex_clocklock(&checked, CLOCK_BOOTTIME, &past));
	for (int i = 0; i < 2; i++) {
		SHOW(pthread_mutex_lock(&checked));
		SHOW(pthread_mutex_lock(&recursive));
	}
	for (int i = 0; i < 3; i++) {
		SHOW(pthread_mutex_unlock(&checked));
		SHOW(pthread_mutex_unlock(&recursive));
	}
	pthread_join(start(die_holding, &robust), NULL);
	SHOW(pthread_mutex_lock(&robust));
	SHOW(pthread_mutex_unlock(&robust));
	SHOW(pthread_mutex_timedlock(&robust, &past));
	SHOW(pthread_mutex_timedlock(&robust, &past));
	SHOW(pthread_rwlock_timedrdlock(&rwlock, &invalid));
	sem_init(&semaphore, 0, 1);
	SHOW(sem_timedwait(&semaphore, &invalid));
	SHOW(is_cancelled(&semaphore));
	SHOW(sem_trywait(&semaphore));
	SHOW(is_cancelled(NULL));
}

static void await_waiter(const pthread_mutex_t *mutex)
{
	while (__atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) != 2)
		usleep(100);
}

static APART void *refill(void *unused)
{
	while (turn < TURNS) {
		pthread_mutex_lock(&queues[2].lock);
		turn++;
		await_waiter(&queues[2].lock);
		usleep(10000);
		pthread_mutex_unlock(&queues[2].lock);
		while (taken < turn)
			usleep(100);
	}
	return unused;
}

static APART void *consume(void *unused)
{
	for (; taken < TURNS; taken++) {
		while (turn == taken)
			usleep(100);
		const long began = now();
		pthread_mutex_lock(&queues[2].lock);
		waited += now() - began;
		pthread_mutex_unlock(&queues[2].lock);
	}
	return unused;
}

static APART void *hammer(void *turns)
{
	for (long i = 0; i < (long)turns; i++) {
		pthread_mutex_lock(&hot);
		pthread_mutex_unlock(&hot);
	}
	return NULL;
}

static void held(void)
{
	const pthread_t threads[] = { start(refill, NULL), start(consume, NULL),
				      start(hammer, (void *)HOT_TURNS),
				      start(hammer, (void *)HOT_TURNS) };

	for (size_t i = 0; i < sizeof(threads) / sizeof(*threads); i++)
		pthread_join(threads[i], NULL);
	printf("waited %ld\n", waited);
}

static APART void *take_second_first(void *unused)
{
	pthread_mutex_lock(&second);
	pthread_mutex_lock(&first);
	return unused;
}

static APART void stuck(void)
{
	printf("pid %d\n", getpid());
	fflush(stdout);
	cue_await("go");
	pthread_mutex_lock(&first);
	start(take_second_first, NULL);
	await_waiter(&first);
	pthread_mutex_lock(&second);
}

/* With a second thread, as glibc's locks are cheaper without one. */
static void time_free_locks(long count)
{
	pthread_join(start(nothing, NULL), NULL);
	const long began = now();
	hammer((void *)count);
	printf("nanoseconds %.2f\n", (double)(now() - began) / (double)count);
}

int main(int count, char **words)
{
	const char *scenario = count > 1 ? words[1] : "";

	if (!strcmp(scenario, "forms"))
		forms();
	else if (!strcmp(scenario, "odd"))
		odd();
	else if (!strcmp(scenario, "held"))
		held();
	else if (!strcmp(scenario, "stuck"))
		stuck();
	else if (count == 3)
		time_free_locks(atol(words[2]));
	else
		return 2;
	return 0;
}
