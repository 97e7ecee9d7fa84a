/*
 * scoped [LIBRARY]: the same work beneath wanted() and elsewhere, for `during`. With SCOPED_LIBRARY
 * defined, this is the library.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/targets/spin.h"

#ifdef SCOPED_LIBRARY

void late(void);

void late(void)
{
	spin_ms(40);
}

#else

enum {
	BLOCKS = 100
};

static void *volatile blocks[3][BLOCKS];

static NOINLINE void burn(void)
{
	spin_ms(40);
}

static NOINLINE void work(int row, size_t size)
{
	static const char bytes[1000];
	const int fd = open("/dev/null", O_WRONLY);

	for (int i = 0; i < BLOCKS; i++)
		blocks[row][i] = malloc(size);
	if (write(fd, bytes, size) < 0)
		abort();
	close(fd);
	burn();
}

ALWAYS_INLINE void wanted(int row)
{
	work(row, 10);
}

static NOINLINE void elsewhere(void)
{
	work(2, 1000);
	/* Three of wanted's blocks stay. */
	for (int i = 3; i < 2 * BLOCKS; i++)
		free(blocks[i / BLOCKS][i % BLOCKS]);
}

static NOINLINE void again(void)
{
	wanted(1);
}

static NOINLINE void in_child(void)
{
	burn();
}

int main(int argc, char **argv)
{
	wanted(0);
	again();
	elsewhere();
	if (argc < 2)
		return 0;
	if (!fork()) {
		in_child();
		_exit(0);
	}
	wait(NULL);
#ifdef SCOPED_LOADS
	((void (*)(void))dlsym(dlopen(argv[1], RTLD_NOW), "late"))();
#endif
	return !argv[1];
}

#endif
