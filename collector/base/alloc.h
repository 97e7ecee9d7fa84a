/*
 * Allocation that ends the process when memory runs out. Check a size that comes from a file
 * or from another process against a limit before it gets here.
 */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "collector/base/macros.h"

#define NEW(type) ((type *)xcalloc(1, sizeof(type)))
#define NEVER_NULL __attribute__((returns_nonnull))

NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *block, size_t count, size_t size);
NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL char *xstrndup(const char *text, size_t length);
NEVER_NULL PRINTF_LIKE(1, 2) char *xasprintf(const char *format, ...);
NEVER_NULL PRINTF_LIKE(1, 0) char *xvasprintf(const char *format, va_list args);

/* Free *@slot and store a copy of @text, which may be NULL. */
void string_replace(char **slot, const char *text);
