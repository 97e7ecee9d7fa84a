/* The code symbols of ELF symbol tables. */
#pragma once

#include <gelf.h>
#include <stdbool.h>

#include "viewer/symbols/ranges.h"

#define VDSO_PREFIX "__vdso_"

struct symbol_table {
	Elf_Data *entries, *strings;
	Elf_Data *versions; /* or NULL */
};

struct code_symbols {
	code_ranges sized;
	code_ranges labels; /* without a size, as assembly code has */
};

/* @section is a symtab or dynsym of @elf, or NULL. */
struct symbol_table symtab_of_section(Elf *elf, Elf_Scn *section);
/* The name of symbol @index, or NULL if there is no such symbol or it is damaged. */
const char *symtab_get(const struct symbol_table *table, size_t index, GElf_Sym *ret);
/* Returns false if the table is damaged, having added what could be read. */
bool symtab_add_code(const struct symbol_table *table, struct code_symbols *symbols);
