/* Finds, checks and decompresses the chunks of a data file, and decodes their columns. */
#pragma once

#include <zstd.h>

#include "collector/base/buffer.h"
#include "collector/base/cursor.h"
#include "viewer/reader/experiment.h"

/* It is read rather than mapped: a file that shrinks must not kill the viewer. */
struct data_file {
	int fd;
	uint64_t size;	/* when it was opened */
	bool is_locked; /* by an agent that is still recording */
	struct buffer stored, raw;
	ZSTD_DCtx *decompressor;
};

/* @file needs closing after a failure too. */
MUST_CHECK struct error *data_file_open(struct data_file *file, const char *path);
/* Likewise: the very file that @other has open. */
MUST_CHECK struct error *data_file_share(struct data_file *file, const struct data_file *other);
void data_file_close(struct data_file *file);

/* The first sound header at or after @offset. If there is none, its offset is the file's size. */
bool data_file_find_chunk(struct data_file *file, uint64_t offset, struct chunk *ret);
/* Read a chunk's payload, and verify its checksum. */
bool data_file_load(struct data_file *file, const struct chunk *chunk);
/* Decompress the payload that was loaded last. Valid until the next call. */
bool data_file_unpack(struct data_file *file, const struct chunk_header *header,
		      struct cursor *ret);

struct columns {
	size_t rows;
	VECTOR(uint64_t) values;
};

/* Decode the first @count columns of a table. */
bool columns_decode(struct columns *columns, struct cursor payload, size_t count, size_t rows);
/* The same, but a column for which @skips is true keeps whatever values it had. */
bool columns_decode_some(struct columns *columns, struct cursor payload, size_t count, size_t rows,
			 const bool *skips);
void columns_deinit(struct columns *columns);

static inline uint64_t *columns_at(const struct columns *columns, size_t index)
{
	return columns->values.items + index * columns->rows;
}
