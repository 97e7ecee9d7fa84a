/* Which memory a walk up a stack may read without a fault, whatever that stack holds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeroes knows nothing. */
struct readable {
	uint64_t low, size; /* the part of the thread's own stack that it is known to have */
	uint64_t floor;	    /* that stack has nothing below this */
	uint64_t page;	    /* on another stack: the last that this walk has found readable */
};

/* Asks the kernel about 8 bytes. */
bool readable_probe(uint64_t address);
/* A walk starts at @sp, which is not in the known part. */
void readable_discover(struct readable *readable, uint64_t sp);
bool readable_elsewhere(struct readable *readable, uint64_t address);
/* How many bytes from @sp are worth copying, up to @limit. */
size_t readable_extent(struct readable *readable, uint64_t sp, size_t limit);

static inline bool readable_is_own(const struct readable *readable, uint64_t address)
{
	return address - readable->low < readable->size;
}

static inline bool readable_word(struct readable *readable, uint64_t address, uint64_t *ret)
{
	if (address % sizeof(*ret) ||
	    (!readable_is_own(readable, address) && !readable_elsewhere(readable, address)))
		return false;
	*ret = *(const uint64_t *)address;
	return true;
}
