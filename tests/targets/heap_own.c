/* Allocates from a pool of its own, with -DAS_MALLOC under the standard names. */
#include <stddef.h>

#include "tests/targets/cue.h"

#ifdef AS_MALLOC
#define take malloc
#define give free
#endif

void *take(size_t size);
void give(void *block);

__attribute__((noipa)) void *take(size_t size)
{
	static _Alignas(16) char pool[1 << 20];
	static size_t used;
	void *block = pool + used;

	used += (size + 15) & ~(size_t)15;
	return block;
}

__attribute__((noipa)) void give(void *block)
{
	(void)block;
}

int main(void)
{
	give(take(100));
	cue_give("ran");
	return 0;
}
