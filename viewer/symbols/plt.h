/* Stubs of the procedure linkage table, recognised by their code since every linker has its own. */
#pragma once

#include "collector/base/map.h"
#include "viewer/symbols/symtab.h"

struct plt_target {
	const char *name;  /* NULL for an indirect function */
	uint64_t resolver; /* of that */
};

struct plt {
	VECTOR(struct plt_target) targets;
	struct map by_slot; /* indexes of targets, by the address of their entry in the GOT */
};

struct plt_stub {
	uint64_t start, size;
	struct plt_target target;
};

void plt_deinit(struct plt *plt);
void plt_add_relocations(struct plt *plt, Elf_Data *relocations, const struct symbol_table *table);
/* The stub that holds @address and starts at or after @lowest. */
bool plt_find_stub(const struct plt *plt, Elf *elf, uint64_t address, uint64_t lowest,
		   struct plt_stub *ret);
/* Where the code at @address goes if it does nothing but jump, or 0. */
uint64_t plt_direct_jump(Elf *elf, uint64_t address);
