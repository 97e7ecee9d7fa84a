/* The source files that DWARF names, with the checksums that the compiler took of them. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "collector/base/vector.h"

enum {
	MD5_SIZE = 16
};

struct listed_source {
	char *path; /* joined to the folder of the compilation */
	bool has_md5;
	uint8_t md5[MD5_SIZE];
};

/* All zeroes is an empty list. */
typedef VECTOR(struct listed_source) source_list;

void source_list_deinit(source_list *list);
/* Add the files of one unit: all that it names, or with @code_only those that gave it code. */
void source_list_add_unit(source_list *list, Dwarf_Die *unit, bool code_only);
/* Whether any unit has a checksum for @path. */
bool source_list_find_md5(Dwarf *dwarf, const char *path, uint8_t ret[MD5_SIZE]);

/* @path without `.`, `..` and doubled slashes, for comparing. The caller frees it. */
char *source_path_tidy(const char *path);
