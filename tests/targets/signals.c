/* Counts each SIGRTMIN and SIGUSR1 until SIGTERM. Creates the file `ready` when it can. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static volatile sig_atomic_t counts[NSIG];

static void count(int number)
{
	counts[number]++;
	if (number == SIGUSR1)
		close(creat("signalled", 0666));
}

int main(void)
{
	signal(SIGUSR1, count);
	signal(SIGRTMIN, count);
	signal(SIGTERM, count);
	close(creat("ready", 0666));
	while (!counts[SIGTERM])
		continue;
	printf("usr1 %d\nrealtime %d\n", counts[SIGUSR1], counts[SIGRTMIN]);
	return 0;
}
