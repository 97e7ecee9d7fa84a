/* The addresses of a module's functions by name, which is all that DWARF has of calls between
 * units. */
#pragma once

#include <libelf.h>

#include "collector/base/map.h"

void entry_points_add(struct map *entries, Elf *elf);
/* 0 unless exactly one function has that name, and it is in this module. */
uint64_t entry_points_find(const struct map *entries, const char *name);
