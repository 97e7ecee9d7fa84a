/* steered SCENARIO: calls the collector API. Only functions named kept_* should be recorded. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector/runtime/api/collectorAPI.h"
#include "tests/targets/spin.h"

#define WORK(name) \
	static NOINLINE void name(void) \
	{ \
		spin_ms(80); \
	}

WORK(kept_first)
WORK(kept_second)
WORK(dropped_first)
WORK(dropped_second)

static NOINLINE void phases(void)
{
	collector_pause();
	dropped_first();
	collector_resume();
	kept_first();
	collector_sample("half way; $(x)");
	kept_second();
	collector_terminate_expt();
	dropped_second();
	collector_resume();
}

static void *paused_thread(void *unused)
{
	collector_thread_pause(pthread_self());
	dropped_first();
	collector_thread_resume(pthread_self());
	kept_second();
	return unused;
}

static void *labelling_thread(void *unused)
{
	for (int i = 0; i < 250; i++)
		collector_sample("busy");
	return unused;
}

static void in_threads(void *(*run)(void *), size_t count)
{
	pthread_t threads[4];

	for (size_t i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, run, NULL);
	kept_first();
	for (size_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void run_generated(const char *name, void *code, double milliseconds)
{
	static const Lineno lines[] = { { 0, 10 }, { 5, 11 } };
	const uint64_t start = read_ns(CLOCK_THREAD_CPUTIME_ID);

	if (name)
		collector_func_load(name, "alias", "script.js", code, 8, 2, lines);
	while ((double)(read_ns(CLOCK_THREAD_CPUTIME_ID) - start) < milliseconds * 1e6)
		((void (*)(long))code)(200000);
}

static void generated(void)
{
	/* 1: dec %rdi; jnz 1b; ret */
	static const unsigned char loop[] = { 0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3 };
	void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(code, loop, sizeof(loop));
	run_generated("jit_one", code, 80);
	collector_func_unload(code);
	run_generated(NULL, code, 80);
	run_generated("jit_two", code, 160);
	collector_func_load("jit_inherited", NULL, NULL, code, 8, 0, NULL);
	if (fork() == 0) {
		run_generated(NULL, code, 80);
		_exit(0);
	}
	wait(NULL);
}

static int lowest_free_descriptor(void)
{
	const int fd = open("/dev/null", O_RDONLY);

	close(fd);
	return fd;
}

static void toggle(long count)
{
	const int free_before = lowest_free_descriptor();
	const uint64_t start = read_ns(CLOCK_MONOTONIC);

	errno = EDOM;
	for (long i = 0; i < count; i++) {
		collector_pause();
		collector_resume();
	}
	if (errno != EDOM || lowest_free_descriptor() != free_before)
		abort();
	printf("nanoseconds %.1f\n",
	       (double)(read_ns(CLOCK_MONOTONIC) - start) / 2 / (double)count);
}

static void run(const char *scenario)
{
	if (!strcmp(scenario, "phases"))
		phases();
	else if (!strcmp(scenario, "thread"))
		in_threads(paused_thread, 1);
	else if (!strcmp(scenario, "labels"))
		in_threads(labelling_thread, 4);
	else if (!strcmp(scenario, "generated"))
		generated();
	else if (!strcmp(scenario, "work"))
		kept_first();
	else if (!strcmp(scenario, "other"))
		dropped_first();
	else if (!strcmp(scenario, "pid"))
		printf("pid %d\n", getpid());
	else
		toggle(strtol(scenario, NULL, 10));
}

/* With no argument it reads scenarios, and says "done N" after each. */
int main(int argc, char **argv)
{
	char line[64];

	for (int i = 1; i < argc; i++)
		run(argv[i]);
	for (int count = 1; argc == 1 && scanf("%63s", line) == 1; count++) {
		run(line);
		printf("done %d\n", count);
		fflush(stdout);
	}
	return 0;
}
