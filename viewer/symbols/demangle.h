/* C++ and Rust names as their authors wrote them. */
#pragma once

/* The readable form of @symbol, without a symbol version and of bounded length. Free it. */
char *demangle_symbol(const char *symbol);
