/*
 * Copies pointers to the allocator before the cue "ready", and uses them after "go": those in its
 * variables, or with an argument those on the heap. One page of its variables is unreadable.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "tests/targets/cue.h"

struct allocator {
	void *(*volatile allocate)(size_t size);
	void (*volatile release)(void *block);
};

static struct {
	_Alignas(4096) char guard[4096];
	struct allocator copies;
} variables;

static __attribute__((noipa)) void work(const struct allocator *allocator)
{
	for (int i = 0; i < 100; i++)
		free(allocator->allocate(24));
	allocator->release(malloc(1000));
}

static __attribute__((noipa)) void compare(const struct allocator *allocator)
{
	void (*volatile current)(void *) = free;

	puts(allocator->release == current ? "equal" : "unequal");
}

int main(int argc, char **argv __attribute__((unused)))
{
	struct allocator *allocator = argc > 1 ? malloc(sizeof(*allocator)) : &variables.copies;

	allocator->allocate = malloc;
	allocator->release = free;
	mprotect(variables.guard, sizeof(variables.guard), PROT_NONE);

	const unsigned long disguised = ~(unsigned long)allocator->release;
	cue_give("ready");
	cue_await("go");
	work(allocator);
	compare(allocator);
	cue_give("done");
	cue_await("stop");
	puts(disguised == ~(unsigned long)allocator->release ? "restored" : "still hooked");
	if (argc > 1)
		free(allocator);
	return 0;
}
