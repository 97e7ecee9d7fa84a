/* What people type for a C++ function: its name, without all that the compiler adds. */
#pragma once

#include <stdbool.h>

/*
 * Whether @stem is @full without its parameters and template arguments, and perhaps without its
 * return type or the start of its scope. A name that @full only mentions is not its stem.
 */
bool name_has_stem(const char *full, const char *stem);
