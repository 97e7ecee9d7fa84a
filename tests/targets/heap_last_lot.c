/*
 * A thread writes its id to the file `tid` and leaks 100 blocks of 10 bytes before the cue "ready".
 * At "go" it leaks 100 of 20 bytes and gives "done". At "stop" it leaks 100 of 30 bytes, and ends.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/targets/cue.h"

static __attribute__((noipa)) void lot(size_t size)
{
	static void *volatile blocks[100];

	for (size_t i = 0; i < sizeof(blocks) / sizeof(*blocks); i++)
		blocks[i] = malloc(size);
}

static void *work(void *unused)
{
	FILE *file = fopen("tid", "w");

	if (!file)
		abort();
	fprintf(file, "%d\n", gettid());
	fclose(file);
	lot(10);
	cue_give("ready");
	cue_await("go");
	lot(20);
	cue_give("done");
	cue_await("stop");
	lot(30);
	return unused;
}

int main(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, work, NULL);
	return pthread_join(thread, NULL);
}
