/* The names of functions that DWARF describes. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

/* The name that the function has or would have in a symbol table, or NULL if none is given. */
const char *function_linkage_name(Dwarf_Die *die);
/* Its name in the source, after its namespaces and classes. The caller frees it. */
char *function_source_name(Dwarf_Die *die);
/* The entry that all the copies of a function, inlined or not, lead back to. */
Dwarf_Die function_origin(Dwarf_Die *die);
/* Whether the function is in Fortran, and @symbol is its name and an underscore. */
bool function_has_fortran_suffix(Dwarf_Die *die, const char *symbol);
