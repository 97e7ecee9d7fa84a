/* fib N: many short calls, where stopping at each would be ruinous. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/targets/spin.h"

static NOINLINE long fib(long n)
{
	return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

int main(int argc, char **argv)
{
	printf("%ld\n", fib(argc > 1 ? strtol(argv[1], NULL, 10) : 0));
	return 0;
}
