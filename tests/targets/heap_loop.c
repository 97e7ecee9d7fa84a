/* heap_loop COUNT: that many pairs of malloc and free, by 32 paths 15 to 20 frames deep. */
#include <stdlib.h>

#define STEP static __attribute__((noipa)) void

enum {
	LIVE_BLOCKS = 1024,
};

static void *blocks[LIVE_BLOCKS];

STEP replace(unsigned long turn)
{
	void **slot = &blocks[turn * 7 % LIVE_BLOCKS];

	free(*slot);
	*slot = malloc(16 + turn % 16 * 16);
}

#define LEVEL(name, next) \
	STEP name(unsigned long turn) \
	{ \
		next(turn); \
	}

/* A bit of the turn says whether there is one more frame. */
#define FORK(name, next, bit) \
	LEVEL(name##_detour, next) \
	STEP name(unsigned long turn) \
	{ \
		if (turn >> (bit)&1) \
			name##_detour(turn); \
		else \
			next(turn); \
	}

LEVEL(level9, replace)
FORK(level8, level9, 0)
LEVEL(level7, level8)
FORK(level6, level7, 1)
FORK(level5, level6, 2)
LEVEL(level4, level5)
FORK(level3, level4, 3)
FORK(level2, level3, 4)
LEVEL(level1, level2)

int main(int argc, char **argv)
{
	const unsigned long count = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;

	for (unsigned long turn = 0; turn < count; turn++)
		level1(turn);
	return 0;
}
