/* One thread allocates and frees from the cue "ready" to "stop", while the first one is idle. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tests/targets/cue.h"

static atomic_bool stops;

static void *churn(void *unused)
{
	cue_give("ready");
	while (!stops) {
		free(malloc(24));
		for (volatile int i = 0; i < 300; i++)
			;
	}
	return unused;
}

int main(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, churn, NULL);
	cue_await("stop");
	stops = 1;
	return pthread_join(thread, NULL);
}
