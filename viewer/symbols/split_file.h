/* A file of split DWARF: a .dwo file, or a .dwp package of many. All zeroes is no file. */
#pragma once

#include <elfutils/libdw.h>

#include "collector/base/buffer.h"
#include "collector/base/cursor.h"
#include "collector/base/map.h"
#include "viewer/symbols/dwarf_sections.h"
#include "viewer/symbols/elf_file.h"

enum split_section {
	SPLIT_INFO,
	SPLIT_ABBREVIATIONS,
	SPLIT_STRING_OFFSETS,
	SPLIT_RANGE_LISTS,
	SPLIT_STRINGS,
	SPLIT_SECTION_COUNT,
};

struct split_file {
	struct elf_file source;
	struct buffer memory; /* room for an ELF head for each unit, and then the sections */
	struct section_place sections[SPLIT_SECTION_COUNT];

	/* Only in a package: */
	struct buffer index;
	uint32_t version, column_count, row_count;
	struct cursor table; /* the columns' kinds, then rows of offsets, then rows of sizes */
	struct map rows;     /* from 1, by the id of a unit */
};

/* Leaves @file empty on failure. */
MUST_CHECK struct error *split_file_init(struct split_file *file, const char *path);
void split_file_deinit(struct split_file *file);

struct split_unit {
	Elf *elf;
	Dwarf *dwarf;
	Dwarf_Die tree;
	struct cursor range_lists;
};

/* False unless @file has the unit with @id. @file must outlive @unit. */
bool split_unit_init(struct split_unit *unit, struct split_file *file, uint64_t id);
void split_unit_deinit(struct split_unit *unit);
