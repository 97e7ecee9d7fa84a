/* From the cue "go" to "stop", a second thread forks children that each take the loader's lock. */
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "tests/targets/cue.h"

static int stop_at_once(struct dl_phdr_info *info, size_t size, void *unused)
{
	(void)info;
	(void)size;
	(void)unused;
	return 1;
}

static void *breed(void *unused)
{
	cue_give("ready");
	cue_await("go");
	for (int status; !cue_is_given("stop");) {
		if (!fork()) {
			alarm(20);
			dl_iterate_phdr(stop_at_once, NULL);
			_exit(0);
		}
		if (wait(&status) < 0 || status)
			_exit(1);
	}
	return unused;
}

int main(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, breed, NULL);
	return pthread_join(thread, NULL);
}
