/*
 * heap_misuse HOW [late]: makes one bad call of free, which glibc answers with an abort. With
 * `late` it first gives the cue `ready` and awaits `go`.
 */
#include <stdlib.h>
#include <string.h>

#include "tests/targets/cue.h"

#define STEP static __attribute__((noipa))

static _Alignas(16) char in_data[64] = "data";

STEP char *make(void)
{
	return calloc(1, 48);
}

STEP void first(void *block)
{
	free(block);
}

STEP void culprit(void *block)
{
	free(block);
}

STEP void *resizing_culprit(void *block)
{
	return realloc(block, 8);
}

int main(int argc, char **argv)
{
	_Alignas(16) char on_stack[64] = "";
	char *old = make();

	if (argc > 2) {
		cue_give("ready");
		cue_await("go");
	}
	first(old);

	/* NOLINTBEGIN(clang-analyzer-unix.Malloc) */
	char *block = make();
	if (!strcmp(argv[1], "twice")) {
		first(block);
		culprit(block);
	} else if (!strcmp(argv[1], "resize")) {
		first(block);
		resizing_culprit(block);
	} else if (!strcmp(argv[1], "inside")) {
		culprit(block + 16);
	} else {
		culprit((strcmp(argv[1], "stack") ? in_data : on_stack) + 32);
	}
	abort();
	/* NOLINTEND(clang-analyzer-unix.Malloc) */
}
