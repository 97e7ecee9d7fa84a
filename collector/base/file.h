/* Whole reads and writes, and paths. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "collector/base/buffer.h"
#include "collector/base/error.h"

/* Append the file to @contents. More than @limit bytes is an error. Works on /proc files. */
MUST_CHECK struct error *file_read(const char *path, size_t limit, struct buffer *contents);
MUST_CHECK struct error *file_read_fd(int fd, const char *name, size_t limit,
				      struct buffer *contents);
/* Write every byte, or return false with errno set. */
MUST_CHECK bool write_all(int fd, const void *data, size_t size);

/* @name under @directory; @name itself if it is absolute or @directory is NULL or ".". */
char *path_join(const char *directory, const char *name);
/* The part of @path after its last slash. */
const char *path_base(const char *path);
/* The part of @path before its last slash, or ".". The caller frees it. */
char *path_directory(const char *path);
