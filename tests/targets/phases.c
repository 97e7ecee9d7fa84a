/* phases SECONDS: runs in `early`, `middle` and `late` for that much elapsed time each. */
#include <stdlib.h>

#include "tests/targets/spin.h"

ALWAYS_INLINE void run_for(double seconds)
{
	const uint64_t start = read_ns(CLOCK_MONOTONIC);

	while ((double)(read_ns(CLOCK_MONOTONIC) - start) < seconds * 1e9)
		spin_ms(1);
}

static NOINLINE void early(double seconds)
{
	run_for(seconds);
}

static NOINLINE void middle(double seconds)
{
	run_for(seconds);
}

static NOINLINE void late(double seconds)
{
	run_for(seconds);
}

int main(int argc, char **argv)
{
	const double seconds = argc > 1 ? strtod(argv[1], NULL) : 1;

	early(seconds);
	middle(seconds);
	late(seconds);
	return 0;
}
