/* Computes, then makes short system calls, then alternates computing with long ones. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/targets/spin.h"

static char block[16 << 20];

static NOINLINE uint64_t compute(unsigned rounds)
{
	const uint64_t start = read_ns(CLOCK_THREAD_CPUTIME_ID);

	for (unsigned i = 0; i < rounds * 1000000; i++)
		__asm__ volatile("");
	return read_ns(CLOCK_THREAD_CPUTIME_ID) - start;
}

static NOINLINE uint64_t read_zeroes(int fd, size_t size, unsigned count)
{
	const uint64_t start = read_ns(CLOCK_THREAD_CPUTIME_ID);

	for (unsigned i = 0; i < count; i++)
		if (read(fd, block, size) < 0)
			_exit(1);
	return read_ns(CLOCK_THREAD_CPUTIME_ID) - start;
}

static NOINLINE uint64_t short_calls(int fd)
{
	uint64_t used = 0;

	while (used < 500000000)
		used += read_zeroes(fd, 4096, 10000);
	return used;
}

int main(void)
{
	const int fd = open("/dev/zero", O_RDONLY);
	uint64_t computed = 0;

	printf("short_calls %" PRIu64 "\n", short_calls(fd));
	while (computed < 500000000) {
		computed += compute(10);
		read_zeroes(fd, sizeof(block), 4);
	}
	printf("compute %" PRIu64 "\ntotal %" PRIu64 "\n", computed,
	       read_ns(CLOCK_PROCESS_CPUTIME_ID));
	return 0;
}
