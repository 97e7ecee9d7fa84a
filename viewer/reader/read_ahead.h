/* Decodes a list of chunks in order, with a second thread that keeps a few ahead of the reader. */
#pragma once

#include "viewer/reader/batch.h"

typedef VECTOR(const struct chunk *) chunk_list;

struct read_ahead;

/* The arguments must outlive the result. */
struct read_ahead *read_ahead_create(struct data_file *file, const struct experiment *experiment,
				     const chunk_list *chunks, unsigned needs);
void read_ahead_destroy(struct read_ahead *ahead);
DEFINE_AUTO(struct read_ahead, read_ahead_destroy)

/* Call it at most once for each chunk. The result is valid until the next call. */
struct decoded_batch *read_ahead_next(struct read_ahead *ahead);
