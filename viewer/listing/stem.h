/* What people type for a C++ function: its name, without all that the compiler adds. */
#pragma once

#include <stdbool.h>

/*
 * Whether @stem is @full without its parameters and template arguments, and perhaps without its
 * return type or the start of its scope. A name that @full only mentions is not its stem.
 */
bool name_has_stem(const char *full, const char *stem);

/* Past a word or one other character. The `<` of `operator<` is part of the word. */
const char *name_skip_token(const char *at);
/* Past a token, or past the brackets that open at @at. NULL if they never close. */
const char *name_skip_part(const char *at);
