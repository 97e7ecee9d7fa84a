/*
 * stubborn alone|company: a thread holds a lock of the dynamic loader from the cue "ready" until
 * the cue "go". With `company` the main thread waits beside it, and loses no sleep. After "go" it
 * gives the cue "done", and ends on the cue "stop".
 */
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

#include "tests/targets/cue.h"

static int wait_inside(struct dl_phdr_info *info, size_t size, void *unused)
{
	(void)info, (void)size, (void)unused;
	cue_give("ready");
	cue_await("go");
	return 1;
}

static void *hold_lock(void *unused)
{
	dl_iterate_phdr(wait_inside, NULL);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	sigset_t blocked = { 0 };

	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	if (argc > 1 && !strcmp(argv[1], "company"))
		pthread_create(&thread, NULL, hold_lock, NULL);
	else
		hold_lock(NULL);
	while (!cue_is_given("go"))
		if (usleep(5000))
			return 1;
	cue_give("done");
	cue_await("stop");
	sigprocmask(SIG_BLOCK, NULL, &blocked);
	return !sigisemptyset(&blocked);
}
