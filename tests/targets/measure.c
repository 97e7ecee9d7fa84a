/* measure FILE COMMAND...: appends its wall seconds, CPU seconds with children, and peak KiB. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/targets/spin.h"

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
	const uint64_t start = read_ns(CLOCK_MONOTONIC);
	struct rusage usage;
	int status;

	if (argc < 3)
		return 2;
	if (fork() == 0) {
		execvp(argv[2], argv + 2);
		perror(argv[2]);
		_exit(127);
	}
	if (wait3(&status, 0, &usage) < 0)
		return 1;

	const double wall = (double)(read_ns(CLOCK_MONOTONIC) - start) / 1e9;
	FILE *out = fopen(argv[1], "a");
	if (!out)
		return 1;
	fprintf(out, "%.6f %.6f %ld\n", wall, seconds(usage.ru_utime) + seconds(usage.ru_stime),
		usage.ru_maxrss);
	return fclose(out) || status;
}
