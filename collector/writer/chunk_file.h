/* An experiment's data file: compresses, checksums and appends chunks. */
#pragma once

#include <stdbool.h>

#include "collector/base/buffer.h"
#include "collector/base/error.h"
#include "collector/format/chunk.h"

struct chunk_file {
	char *path;
	int fd;
	uint64_t size; /* on disk */
	uint32_t next_sequence;
	struct buffer pending;
	int errnum; /* of the first failure, after which nothing more is written */
};

/* Create and lock the file, which must not exist, in @directory. */
MUST_CHECK struct error *chunk_file_init(struct chunk_file *file, const char *directory);
/* One without a file, whose bytes all stay in `pending`. */
void chunk_file_init_in_memory(struct chunk_file *file);
void chunk_file_deinit(struct chunk_file *file);

/* Queue a chunk. The sequence number, sizes and checksum of @header are filled in here. */
void chunk_file_add(struct chunk_file *file, struct chunk_header header,
		    const struct buffer *payload);
/* The same for a table; empties @columns. False, with nothing queued, if it is too large. */
bool chunk_file_add_table(struct chunk_file *file, struct chunk_header header,
			  struct buffer *columns, size_t column_count);
/* Write what is queued. False if this or an earlier write failed. */
bool chunk_file_write(struct chunk_file *file);
