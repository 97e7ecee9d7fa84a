/*
 * Three loops that each wait for one thing. The argument scales their work, which is the same in
 * every run. The instructions to blame are in assembly under labels, so that no compiler changes
 * them.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	NODES = 1 << 18, /* 16 MiB: beyond any first or second level of cache */
};

struct node {
	struct node *next;
	char rest[56];
};

#define LABEL(name) ".globl " name "\n" name ":\n\t"

static inline uint64_t next_random(uint64_t state)
{
	return state * 6364136223846793005U + 1442695040888963407U;
}

/* One cycle through all the nodes, by a full-period generator that no prefetcher follows. */
__attribute__((noinline)) static struct node *make_ring(void)
{
	struct node *nodes = malloc(NODES * sizeof(*nodes));

	for (uint64_t i = 0; nodes && i < NODES; i++)
		nodes[i].next = &nodes[next_random(i) % NODES];
	return nodes;
}

__attribute__((noinline)) uint64_t chase(struct node *node, long steps)
{
	__asm__ volatile("1:\n" LABEL("the_load") "mov (%0), %0\n\tdec %1\n\tjnz 1b"
			 : "+r"(node), "+r"(steps)
			 :
			 : "cc", "memory");
	return node != NULL;
}

__attribute__((noinline)) uint64_t toss(long steps)
{
	uint64_t state = 1, heads = 0;

	__asm__ volatile("1:\timul %3, %0\n\tadd $1, %0\n" LABEL(
				 "the_branch") "js 2f\n\t"
					       "add $3, %1\n2:\tdec %2\n\tjnz 1b"
			 : "+r"(state), "+r"(heads), "+r"(steps)
			 : "r"(6364136223846793005U)
			 : "cc");
	return heads;
}

__attribute__((noinline)) uint64_t divide(long steps)
{
	uint64_t value = 1;

	__asm__ volatile("1:\tor %2, %0\n\tmov $5, %%edx\n" LABEL("the_division") "div %3\n\t"
										  "dec %1\n\tjnz 1b"
			 : "+a"(value), "+r"(steps)
			 : "r"(UINT64_C(1) << 63), "r"(UINT64_C(7))
			 : "cc", "rdx");
	return value;
}

__attribute__((noinline)) int refuse(void)
{
	__asm__ volatile("nop\n" LABEL("the_refusal") "nop");
	return 1;
}

int main(int argc, char **argv)
{
	const long steps = argc > 1 ? atol(argv[1]) : 1000000;
	struct node *ring = make_ring();

	if (!ring || steps < 1)
		return refuse();
	printf("%lu\n", chase(ring, steps) + toss(5 * steps) + divide(5 * steps));
	free(ring);
	return 0;
}
