/* Decodes frames and stacks chunks, and turns the file's ids into indexes. */
#pragma once

#include "collector/base/cursor.h"
#include "viewer/reader/experiment.h"

void stacks_init(struct experiment *experiment);
void stacks_deinit(struct experiment *experiment);

/* False if the chunk is malformed. */
bool frames_read(struct experiment *experiment, struct cursor payload,
		 const struct chunk_header *header);
bool stacks_read(struct experiment *experiment, struct cursor payload,
		 const struct chunk_header *header);

/* Replace each id with the index of its stack, or with LOST_STACK. */
void stacks_to_indexes(struct experiment *experiment, uint64_t *ids, size_t count);
