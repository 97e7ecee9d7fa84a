/*
 * observed: works in early() and then in late(), each until its cue, and exits with 7.
 * observed heap: works once, allocates two blocks and frees one, with a checkpoint() after each
 * step.
 */
#include <stdlib.h>
#include <sys/prctl.h>

#include "tests/targets/cue.h"
#include "tests/targets/spin.h"

struct opaque *volatile kept;
struct record {
	int key;
	char name[100];
} *volatile dropped;
volatile int progress;

static NOINLINE void early(void)
{
	spin_ms(4);
}

static NOINLINE void late(void)
{
	spin_ms(4); /* late */
}

static NOINLINE void checkpoint(void)
{
	progress++;
}

static NOINLINE void acquire(void)
{
	kept = malloc(1234);
	dropped = malloc(sizeof(*dropped));
}

static NOINLINE void release(void)
{
	free(dropped);
	progress++;
}

static void use_heap(void)
{
	spin_ms(60); /* the hot line */
	acquire();
	checkpoint();
	release();
	checkpoint();
	late();
}

int main(int argc, char **argv)
{
	(void)argv;
	if (argc > 1) {
		use_heap();
		return 0;
	}
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	cue_give("started");
	for (; !cue_is_given("next"); usleep(10000))
		early();
	for (; !cue_is_given("end"); usleep(10000))
		late();
	return 7;
}
