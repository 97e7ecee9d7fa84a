/*
 * team MODE: an OpenMP program that prints, by its own clock, how many milliseconds its threads
 * worked and waited. Compiled by the tests, with GCC and with clang.
 */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile int sink; /* a store after a call keeps it from being a jump */
static _Atomic long worked, waited;

static long microseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static long wall(void)
{
	return microseconds(CLOCK_MONOTONIC);
}

static inline __attribute__((always_inline)) void burn(long ms)
{
	const long start = wall(), end = microseconds(CLOCK_THREAD_CPUTIME_ID) + ms * 1000;

	while (microseconds(CLOCK_THREAD_CPUTIME_ID) < end)
		for (volatile int i = 0; i < 50000; i++)
			;
	worked += wall() - start;
}

#define WORK(name) \
	static APART void name(long ms) \
	{ \
		burn(ms); \
		sink = __LINE__; \
	}
WORK(light)
WORK(heavy)
WORK(nested_work)
WORK(task_work)
WORK(locked_work)
WORK(serial_work)

/* The worker has five times as much to do, and the opener waits for it. */
static APART void uneven(void)
{
	long done[2];

#pragma omp parallel num_threads(2)
	{
		if (omp_get_thread_num())
			heavy(250);
		else
			light(50);
		done[omp_get_thread_num()] = wall();
	}
	waited += 2 * wall() - done[0] - done[1];
}

static APART void inner(void)
{
#pragma omp parallel num_threads(2)
	nested_work(20);
	sink = 1;
}

static APART void outer(void)
{
	omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
	{
		light(20); /* or only a stray sample would count for this region */
		inner();
	}
	sink = 2;
}

static APART void spawn(void)
{
	for (int i = 0; i < 8; i++) {
#pragma omp task
		task_work(10);
	}
#pragma omp taskwait
	sink = 3;
}

static APART void tasks(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
	spawn();
	sink = 4;
}

static APART void contend(void)
{
#pragma omp parallel num_threads(2)
	{
#pragma omp barrier
#pragma omp critical
		locked_work(60);
	}
	sink = 5;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static APART long fibonacci(int n)
{
	long a = 0, b = 0;

	if (n < 2)
		return n;
#pragma omp task shared(a)
	a = fibonacci(n - 1);
#pragma omp task shared(b) untied
	b = fibonacci(n - 2);
#pragma omp taskwait
	return a + b;
}

static APART void recurse(int n)
{
#pragma omp parallel num_threads(2)
#pragma omp single
	printf("fibonacci %ld\n", fibonacci(n));
	sink = 6;
}

static APART void brief_regions(int count)
{
	for (int i = 0; i < count; i++) {
#pragma omp parallel num_threads(2)
		for (volatile int j = 0; j < 20000; j++)
			;
	}
}

/* Until a file `stop` appears, or for a minute. */
static APART void linger(void)
{
	for (int i = 0; i < 6000 && access("stop", F_OK); i++) {
#pragma omp parallel num_threads(2)
		light(10);
		if (!i)
			fclose(fopen("ready", "w"));
	}
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	const int size = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;

	if (!strcmp(mode, "uneven")) {
		uneven();
	} else if (!strcmp(mode, "shapes")) {
		outer();
		tasks();
		contend();
		serial_work(40);
	} else if (!strcmp(mode, "recurse")) {
		recurse(size);
	} else if (!strcmp(mode, "brief")) {
		brief_regions(size);
	} else {
		linger();
	}
	printf("worked %ld\nwaited %ld\n", worked / 1000, waited / 1000);
	return 0;
}
