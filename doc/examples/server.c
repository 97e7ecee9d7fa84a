/* A server that answers made-up requests until it is ended, and leaks on one kind of them. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static char *volatile last_reply;

static char *make_reply(unsigned request)
{
	char *reply = malloc(256);

	if (!reply)
		exit(EXIT_FAILURE);
	snprintf(reply, 256, "reply to %u", request);
	return reply;
}

static void answer(unsigned request)
{
	last_reply = make_reply(request);
	free(last_reply);
}

static void refuse(unsigned request)
{
	last_reply = make_reply(request);
}

int main(void)
{
	/* Where Yama allows only a parent to attach, let any process of this user do so. */
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	for (unsigned request = 1; request < 100000; request++) {
		if (request % 10)
			answer(request);
		else
			refuse(request);
		usleep(1000);
	}
	return 0;
}
