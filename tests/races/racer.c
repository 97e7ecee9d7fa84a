/* racer MODE: threads that race at the lines marked RACE, or that do not race at all. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tha_interface.h"

#define APART __attribute__((noinline))

struct account {
	long number, balance;
};

static volatile long counter, guarded;
static struct account *volatile account;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int spin_word, is_posted;
static volatile long sink;

static APART void bump(void)
{
	counter = 1; /* RACE bump */
}

static APART void peek(void)
{
	sink = counter; /* RACE peek */
}

static APART void *bumper(void *unused)
{
	bump();
	return unused;
}

static APART void *peeker(void *unused)
{
	peek();
	return unused;
}

static APART void *other_peeker(void *unused)
{
	peek();
	sched_yield();
	return unused;
}

static APART void *depositor(void *unused)
{
	account->balance = 5; /* RACE deposit */
	return unused;
}

static APART void open_account(void)
{
	account = calloc(1, sizeof(*account));
}

static void *locker(void *unused)
{
	for (int i = 0; i < 100; i++) {
		pthread_mutex_lock(&mutex);
		guarded++;
		pthread_mutex_unlock(&mutex);
	}
	return unused;
}

/* No detector sees into these. */
static int exchange(int *word, int value) /* NOLINT(readability-non-const-parameter) */
{
	__asm__ volatile("xchgl %0, %1" : "+r"(value), "+m"(*word) : : "memory");
	return value;
}

/* Tells of its own lock if @declares is not NULL. */
static void *spinner(void *declares)
{
	const uintptr_t id = declares ? 7 : 0;

	if (id)
		tha_notify_acquire_lock(id);
	while (exchange(&spin_word, 1))
		sched_yield();
	if (id)
		tha_notify_lock_acquired(id);
	guarded++;
	if (id)
		tha_notify_release_lock(id);
	exchange(&spin_word, 0);
	if (id)
		tha_notify_lock_released(id);
	return NULL;
}

/* A lock for reading keeps nobody out. */
static void *careless_reader(void *unused)
{
	tha_notify_acquire_readlock(9);
	tha_notify_readlock_acquired(9);
	guarded = 2;
	tha_notify_release_lock(9);
	tha_notify_lock_released(9);
	return unused;
}

static void *poster(void *unused)
{
	guarded = 3;
	tha_notify_sync_post_begin((uintptr_t)&is_posted);
	exchange(&is_posted, 1);
	tha_notify_sync_post_end((uintptr_t)&is_posted);
	return unused;
}

static void *waiter(void *unused)
{
	tha_notify_sync_wait_begin((uintptr_t)&is_posted);
	while (!exchange(&is_posted, 0))
		sched_yield();
	tha_notify_sync_wait_end((uintptr_t)&is_posted);
	sink = guarded;
	return unused;
}

/* A pause orders nothing, but ThreadSanitizer can miss accesses that come at the same moment. */
static APART void run_pair(void *(*first)(void *), void *(*second)(void *), void *argument)
{
	pthread_t threads[2];

	pthread_create(&threads[0], NULL, first, argument);
	usleep(50000);
	pthread_create(&threads[1], NULL, second, argument);
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
}

static APART void on_global(void)
{
	run_pair(bumper, peeker, NULL);
}

static APART void on_heap(void)
{
	open_account();
	run_pair(depositor, depositor, NULL);
}

static void in_children(void)
{
	for (int i = 0; i < 2; i++) {
		if (!fork()) {
			run_pair(bumper, i ? other_peeker : peeker, NULL);
			_exit(0);
		}
		wait(NULL);
	}
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "global"))
			on_global();
		else if (!strcmp(argv[i], "heap"))
			on_heap();
		else if (!strcmp(argv[i], "children"))
			in_children();
		else if (!strcmp(argv[i], "clean"))
			run_pair(locker, locker, NULL);
		else if (!strcmp(argv[i], "declared"))
			run_pair(spinner, spinner, argv);
		else if (!strcmp(argv[i], "undeclared"))
			run_pair(spinner, spinner, NULL);
		else if (!strcmp(argv[i], "readers"))
			run_pair(careless_reader, careless_reader, NULL);
		else if (!strcmp(argv[i], "handoff"))
			run_pair(waiter, poster, NULL);
		else if (!strcmp(argv[i], "wait"))
			while (access("go", F_OK))
				usleep(10000);
		else if (!strcmp(argv[i], "exec"))
			execv(argv[0], argv + i);
	}
	puts("done");
	return 0;
}
