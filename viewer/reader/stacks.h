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

/* The index of the stack with @id, or LOST_STACK. */
uint32_t stacks_index(struct experiment *experiment, uint64_t id);
