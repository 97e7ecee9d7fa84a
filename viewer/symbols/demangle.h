/* C++, Rust and Fortran names as their authors wrote them. */
#pragma once

#include <stdbool.h>

enum name_form {
	NAME_LONG,  /* with parameters */
	NAME_SHORT, /* without parameters, return type and template arguments */
	NAME_MANGLED,
};

/* @symbol in that form, without a symbol version and of bounded length. Free it. */
char *demangle_name(const char *symbol, enum name_form form);
/* The long form. */
char *demangle_symbol(const char *symbol);
/* Whether @symbol is @name and an underscore, as for an external Fortran procedure. */
bool is_with_underscore(const char *symbol, const char *name);
