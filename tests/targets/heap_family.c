/* A parent and its child each leak 20 bytes through two calls in one line, inlined in main. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile kept[2];

__attribute__((always_inline)) static inline void leak_twice(void)
{
	kept[0] = malloc(10), kept[1] = malloc(10);
}

int main(void)
{
	const pid_t child = fork();

	leak_twice();
	if (child)
		waitpid(child, NULL, 0);
	return child < 0;
}
