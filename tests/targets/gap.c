/*
 * gap [PROGRAM ARGUMENT...]: after the cue "go" it makes more news than a profiler's buffers hold.
 * Then it swaps first.so, which it never calls, for second.so at the same address, or executes
 * PROGRAM. With -DPLUGIN=NAME this file is such a library.
 */
#include "tests/targets/spin.h"

#ifdef PLUGIN
static NOINLINE uint64_t PLUGIN(double milliseconds)
{
	return spin_ms(milliseconds);
}

uint64_t enter(double milliseconds)
{
	return PLUGIN(milliseconds);
}
#else
#include <dlfcn.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>

#include "tests/targets/cue.h"

/* Each CPU has buffers of its own. */
static void stay_on_this_cpu(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof(one), &one);
}

int main(int argc, char **argv)
{
	void *first = dlopen("./first.so", RTLD_NOW);

	cue_give("ready");
	cue_await("go");
	stay_on_this_cpu();
	for (int i = 0; i < 8000; i++)
		munmap(mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
	if (argc > 1)
		return execv(argv[1], argv + 1);
	dlclose(first);

	uint64_t (*enter)(double) = dlsym(dlopen("./second.so", RTLD_NOW), "enter");
	enter(100);
	cue_give("swapped");
	cue_await("again");
	printf("second %" PRIu64 "\n", enter(200));
	return 0;
}
#endif
