/*
 * The addresses in a split unit, which are indexes into tables of its skeleton's file. libdw
 * follows them only into a .dwo file that it has found itself, where the unit was compiled.
 */
#pragma once

#include <elfutils/libdw.h>

#include "collector/base/cursor.h"

struct split_code {
	struct cursor addresses, ranges; /* from the unit's own part of each table onwards */
	Dwarf_Addr base;
	Dwarf_Half version;
	uint8_t address_size, offset_size;
};

/* @range_lists is the split unit's section. The file of @skeleton must not be compressed. */
struct split_code split_code_of(Dwarf_Die *skeleton, Dwarf_Die *split, struct cursor range_lists);

/* These two also take the entries of a unit that is not split, for which @code is NULL. */

/* The address in the attribute @name, or 0. */
uint64_t split_code_address(const struct split_code *code, Dwarf_Die *die, unsigned name);
/* Works like dwarf_ranges(). */
ptrdiff_t split_code_ranges(const struct split_code *code, Dwarf_Die *die, ptrdiff_t next,
			    Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end);
