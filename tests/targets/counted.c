/* Makes known numbers of calls: directly, recursively, in a cycle, in a thread and in a child. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int sink;

static void leaf(void)
{
	sink++;
}

static void repeat(int count)
{
	while (count--)
		leaf();
}

/* NOLINTBEGIN(misc-no-recursion) */
static int fibonacci(int n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static int odd(int n);

static int even(int n)
{
	return n ? odd(n - 1) : 1;
}

static int odd(int n)
{
	return n ? even(n - 1) : 0;
}
/* NOLINTEND(misc-no-recursion) */

static void *in_thread(void *unused)
{
	repeat(200);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc > 1) {
		repeat(5);
		return strcmp(argv[1], "crash") ? 0 : raise(SIGTERM);
	}
	repeat(1000);
	printf("%d %d\n", fibonacci(10), even(100));
	pthread_create(&thread, NULL, in_thread, NULL);
	pthread_join(thread, NULL);
	if (!fork()) {
		repeat(30);
		execl(argv[0], argv[0], "again", NULL);
		_exit(1);
	}
	wait(NULL);
	return 3;
}
