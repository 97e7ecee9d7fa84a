/* Two loops whose instructions are known: `divide` runs few in a cycle, and `add` many. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define KEPT __attribute__((noinline, noclone))

static KEPT void add(uint64_t rounds)
{
	__asm__ volatile("1: add $1, %%r8; add $1, %%r9; add $1, %%r10; dec %0; jnz 1b"
			 : "+r"(rounds)
			 :
			 : "r8", "r9", "r10", "cc");
}

static KEPT void divide(uint64_t rounds)
{
	__asm__ volatile("1: mov $1, %%edx; or $-1, %%rax; div %1; dec %0; jnz 1b"
			 : "+r"(rounds)
			 : "r"(UINT64_C(12345))
			 : "rax", "rdx", "cc");
}

int main(int argc, char **argv)
{
	const uint64_t rounds = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
	struct timespec used;

	add(20 * rounds);
	divide(rounds);
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	printf("add %.0f\ndivide %.0f\n", 100 * (double)rounds, 5 * (double)rounds);
	printf("cpu %.0f\n", 1e9 * (double)used.tv_sec + (double)used.tv_nsec);
	return 0;
}
