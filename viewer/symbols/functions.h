/* The functions of one load object, from its symbols, its PLT and its unwind tables. */
#pragma once

#include <libelf.h>
#include <stdbool.h>

#include "viewer/reader/experiment.h"
#include "viewer/symbols/ranges.h"

struct function_table;

/*
 * @extra is NULL or a file with more symbols for @elf. Both must outlive the table. Damage leaves
 * out what it touches, and sets @ret_is_damaged.
 */
struct function_table *function_table_create(Elf *elf, Elf *extra, bool *ret_is_damaged);
void function_table_destroy(struct function_table *table);

struct code_range function_table_find(struct function_table *table, uint64_t address);
code_ranges function_table_pieces(struct function_table *table);
const char *function_table_slot_name(const struct function_table *table, uint64_t address);
void function_table_aliases(const struct function_table *table, uint64_t start, text_list *symbols);
uint64_t function_table_linker_names(const struct function_table *table, uint64_t address,
				     text_list *symbols);
