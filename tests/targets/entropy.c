/*
 * Spends its time in the kernel: entropy MS [turns]. With `turns` it does so in first(), second()
 * and third(), and before each gives the cue doneN and awaits goN.
 */
#include <stdlib.h>
#include <time.h>

#include "tests/targets/cue.h"

static long milliseconds;

static long cpu_time(void)
{
	return clock() / (CLOCKS_PER_SEC / 1000);
}

static __attribute__((noipa)) void draw(void)
{
	static char bytes[1 << 16];
	const int fd = open("/dev/urandom", O_RDONLY);

	for (const long end = cpu_time() + milliseconds; cpu_time() < end;)
		if (read(fd, bytes, sizeof(bytes)) < 0)
			exit(EXIT_FAILURE);
	close(fd);
}

#define TURN(name, number) \
	static __attribute__((noipa)) void name(void) \
	{ \
		cue_give("done" #number); \
		cue_await("go" #number); \
		draw(); \
	}
TURN(first, 1)
TURN(second, 2)
TURN(third, 3)

int main(int argc, char **argv)
{
	milliseconds = atol(argv[1]);
	if (argc == 2) {
		draw();
		return 0;
	}
	first();
	second();
	third();
	return 0;
}
