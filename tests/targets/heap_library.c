/* A library whose constructor runs before the program's, and whose destructor runs after. */
#include <stdlib.h>

static void *volatile early, *volatile late;

static __attribute__((constructor)) void library_begins(void)
{
	early = malloc(111);
	late = malloc(222);
}

static __attribute__((destructor)) void library_ends(void)
{
	free(late);
}
