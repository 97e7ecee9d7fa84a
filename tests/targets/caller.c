/*
 * caller known       makes system calls whose number, results and callers the tests know
 * caller phases      makes 100 times N calls in phase N, and takes cues between them
 * caller loop COUNT  makes that many from 15 frames down
 */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>

#include "tests/targets/cue.h"

#define APART __attribute__((noinline, noipa))

static int ends[2];

static void require(int condition)
{
	if (!condition)
		abort();
}

static APART void ask_parent(long count)
{
	while (count--)
		getppid();
}

static APART void open_missing(void)
{
	for (int i = 0; i < 7; i++)
		require(open("/no/such/file", O_RDONLY) < 0 && errno == ENOENT);
}

static APART void nap(void)
{
	require(nanosleep(&(struct timespec){ 0, 30000000 }, NULL) == 0);
}

static APART void *in_thread(void *unused)
{
	ask_parent(50);
	return unused;
}

static void on_alarm(int number)
{
	(void)number;
}

/* The timer repeats, in case that it first fires before the call. */
static APART void be_interrupted(void)
{
	char byte;

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 20000 }, { 0, 20000 } }, NULL);
	require(read(ends[0], &byte, 1) < 0 && errno == EINTR);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 0 }, { 0, 0 } }, NULL);
}

/* The ignored signals interrupt the call only under a tracer. */
static APART void be_restarted(void)
{
	const pid_t parent = getpid(), child = fork();
	char bytes[8];

	if (!child) {
		for (int i = 0; i < 3; i++) {
			usleep(3000);
			kill(parent, SIGWINCH);
		}
		_exit(write(ends[1], "abc", 3) != 3);
	}
	require(read(ends[0], bytes, sizeof(bytes)) == 3);
	waitpid(child, NULL, 0);
}

static APART void spawn(char *program)
{
	const pid_t child = vfork(); /* NOLINT: it is what is tested */

	if (!child) {
		execl(program, program, "loop", "20", NULL);
		_exit(1);
	}
	waitpid(child, NULL, 0);
}

static APART void known(char *program)
{
	pthread_t threads[2];

	require(pipe(ends) == 0);
	ask_parent(200);
	open_missing();
	nap();
	require(syscall(999) < 0);
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, in_thread, NULL);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	be_interrupted();
	be_restarted();
	spawn(program);
}

static APART void phases(void)
{
	for (char done[] = "done0", go[] = "go1"; go[2] <= '4'; done[4]++, go[2]++) {
		cue_give(done);
		cue_await(go);
		ask_parent(100L * (go[2] - '0'));
	}
}

static APART void descend(int depth, long count)
{
	if (depth)
		descend(depth - 1, count);
	else
		ask_parent(count);
}

int main(int argc, char **argv)
{
	if (argc == 3)
		descend(10, strtol(argv[2], NULL, 10));
	else if (argc == 2 && strcmp(argv[1], "phases") == 0)
		phases();
	else
		known(argv[0]);
	return 0;
}
