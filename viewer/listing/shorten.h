/* Fits a long name into a line by leaving out what says least. */
#pragma once

#include <stddef.h>

/* At most @width characters. @ellipsis marks what is gone. The caller frees the result. */
char *name_shorten(const char *name, size_t width, const char *ellipsis);
