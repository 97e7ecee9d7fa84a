/*
 * An ELF file as the loader sees it. This is all there is of an object that was rebuilt from a
 * process's memory, or whose section headers are gone.
 */
#pragma once

#include <gelf.h>
#include <stdbool.h>

#include "collector/base/cursor.h"
#include "viewer/symbols/ranges.h"
#include "viewer/symbols/symtab.h"

struct dynamic_tables {
	struct symbol_table symbols;
	Elf_Data *plt_relocations;
};

bool segments_find(Elf *elf, uint32_t type, GElf_Phdr *ret);
/* From @address to the end of its segment; empty if the file does not hold it. */
struct cursor segments_bytes_at(Elf *elf, uint64_t address);
/* The same as data of @type, at most @size bytes of it; or NULL. */
Elf_Data *segments_data_at(Elf *elf, uint64_t address, uint64_t size, Elf_Type type);
void segments_add_code(Elf *elf, code_ranges *ranges);
/* What cannot be found is NULL. */
struct dynamic_tables segments_dynamic_tables(Elf *elf);
