/* How reports name functions: the user's choice of form, and what tells namesakes apart. */
#pragma once

#include "viewer/symbols/demangle.h"
#include "viewer/symbols/symbols.h"

#define NAMING_SYNOPSIS "{long|short|mangled}[:{soname|nosoname}]"

/* All zeroes is the default. */
struct naming {
	enum name_form form;
	bool shows_object;
};

extern const char *const naming_forms[]; /* by enum name_form */

MUST_CHECK struct error *naming_parse(const char *text, struct naming *ret);

/* The name alone, which other functions may have too. It is safe on a terminal. Free it. */
char *naming_name(const struct naming *naming, const struct function *function);
/* A distinct label for each function, by id, and then NULL. Free them and the array. */
char **naming_labels(const struct naming *naming, const struct symbols *symbols);
