/*
 * traced_hazards MODE [ARGUMENT...]: does what has hung or misled other tracers, and prints how
 * many blocks `counted` has allocated. With -DPLUGIN=name, a library that allocates in that
 * function.
 */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "collector/format/trace.h"
#include "tests/targets/cue.h"

#define STEP static __attribute__((noipa)) void

#ifdef PLUGIN
STEP PLUGIN(void)
{
	volatile char room[FRAME_SIZE];
	void *volatile block = malloc(8);

	room[0] = 0;
	free((char *)block + room[0]);
}

__attribute__((constructor)) STEP on_load(void)
{
	PLUGIN();
}
#else
enum {
	THREADS = 8
};

static char **arguments;
static atomic_long count;
static atomic_bool is_over;

static void require(bool condition, const char *what)
{
	if (!condition) {
		fprintf(stderr, "failed: %s\n", what);
		exit(1);
	}
}

STEP counted(long blocks)
{
	for (long i = 0; i < blocks; i++) {
		errno = EDOM;
		void *volatile block = malloc(24);

		free(block);
		require(*(volatile int *)&errno == EDOM, "errno is kept");
	}
	count += blocks;
}

static void in_threads(void *(*work)(void *), void (*meanwhile)(void))
{
	pthread_t threads[THREADS];

	for (size_t i = 0; i < THREADS; i++)
		require(!pthread_create(&threads[i], NULL, work, NULL), "pthread_create");
	if (meanwhile)
		meanwhile();
	is_over = true;
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void *load_and_unwind(void *unused)
{
	void *frames[16];

	for (int i = 0; i < 50; i++) {
		for (char **path = arguments; *path; path++) {
			void *library = dlopen(*path, i % 2 ? RTLD_NOW : RTLD_LAZY);

			require(library, "dlopen");
			counted(10);
			backtrace(frames, 16);
			dlclose(library);
		}
	}
	return unused;
}

static void reload(void)
{
	load_and_unwind(NULL);
}

static void loader(void)
{
	in_threads(load_and_unwind, NULL);
}

static void *allocate_on(void *unused)
{
	while (!is_over) {
		counted(200);
		usleep(1000);
	}
	return unused;
}

STEP in_child(void)
{
	void *volatile block = malloc(8);

	free(block);
	_exit(0);
}

static void await_child(pid_t child)
{
	int status;

	require(waitpid(child, &status, 0) == child && !status, "a child ends well");
}

static void start_children(void)
{
	for (int i = 0; i < 20; i++) {
		pid_t child = fork();

		if (!child)
			in_child();
		await_child(child);
		if (!(child = vfork())) /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
			_exit(0);
		await_child(child);
		require(!posix_spawnp(&child, "true", NULL, NULL, (char *[]){ "true", NULL },
				      environ),
			"posix_spawn");
		await_child(child);
	}
}

static void forks(void)
{
	in_threads(allocate_on, start_children);
}

static void at_thread_end(void *unused)
{
	(void)unused;
	counted(1);
}

static pthread_key_t key;

static void *live_briefly(void *unused)
{
	pthread_setspecific(key, &key);
	counted(3);
	return unused;
}

static void threads(void)
{
	pthread_key_create(&key, at_thread_end);
	for (int i = 0; i < 125; i++)
		in_threads(live_briefly, NULL);
}

static sigjmp_buf escape;
static volatile sig_atomic_t handled, jumps;

STEP map_a_page(int number)
{
	(void)number;
	munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
	handled++;
	if (jumps)
		siglongjmp(escape, 1);
}

static void set_alarms(long microseconds)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, microseconds }, { 0, microseconds } },
		  NULL);
}

/* Most of the time goes to tracing, so most signals interrupt that. */
static void handlers(void)
{
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = map_a_page }, NULL);
	set_alarms(200);
	while (handled < 300)
		counted(100);
	signal(SIGALRM, SIG_IGN);
	printf("handled %d\n", handled);
}

/* A failing malloc changes nothing in the allocator, so it can be jumped out of. */
static void escapes(void)
{
	static volatile size_t too_much = SIZE_MAX;
	static void *volatile block;

	jumps = true;
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = map_a_page }, NULL);
	if (!sigsetjmp(escape, true))
		set_alarms(200);
	while (handled < 100)
		block = malloc(too_much);
	signal(SIGALRM, SIG_IGN);
	free(block);
	counted(1000);
}

static void killed(void)
{
	counted(1000);
	raise(SIGKILL);
}

static struct trace_area *find_area(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[512], *rest;

	while (maps && fgets(line, sizeof(line), maps)) {
		const uint64_t start = strtoull(line, &rest, 16);

		if (strtoull(rest + 1, NULL, 16) - start == sizeof(struct trace_area)) {
			fclose(maps);
			return (struct trace_area *)start;
		}
	}
	exit(1);
}

static void flood(void)
{
	/* Leaves 2 MiB of the shared memory, as if many other threads held the rest. */
	if (arguments[1])
		memset(&find_area()->taken[2], 0xff, TRACE_CHUNKS / 8 - 2 * sizeof(uint64_t));
	counted(1);
	cue_give("ready");
	cue_await("go");
	counted(strtol(arguments[0], NULL, 10));
	cue_give("done");
}

/* As a wild pointer would: at first here and there among the records, at last over everything. */
static void scribble(void)
{
	struct trace_area *area = find_area();
	unsigned seed = 1;

	for (int round = 0; round < 200; round++) {
		counted(1000);
		for (int i = 0; i < 20; i++)
			area->data[rand_r(&seed) % 16][rand_r(&seed) % TRACE_CHUNK_SIZE] =
				(uint8_t)rand_r(&seed);
		((uint8_t *)area->chunks)[(size_t)rand_r(&seed) % (8 * sizeof(*area->chunks))] =
			(uint8_t)rand_r(&seed);
	}
	for (int filler = 0xff; filler >= 0; filler -= 0x55) {
		const uint32_t token = area->control.token;

		memset(area, filler, offsetof(struct trace_area, data[16]));
		counted(1000);
		while (area->control.token != token)
			usleep(1000);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = {
		{ "reload", reload },	{ "loader", loader },	  { "forks", forks },
		{ "threads", threads }, { "handlers", handlers }, { "escapes", escapes },
		{ "killed", killed },	{ "flood", flood },	  { "scribble", scribble },
	};

	arguments = argv + 2;
	for (size_t i = 0; i < sizeof(modes) / sizeof(*modes); i++)
		if (argc > 1 && !strcmp(argv[1], modes[i].name))
			modes[i].run();
	printf("counted %ld\n", count);
	return 0;
}
#endif
