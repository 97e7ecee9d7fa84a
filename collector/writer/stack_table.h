/* Interns frames, and stacks as a tree of them. */
#pragma once

#include <stdint.h>

#include "collector/base/map.h"
#include "collector/base/vector.h"
#include "collector/writer/chunk_file.h"

typedef uint32_t frame_id;
typedef uint32_t stack_id;

struct stored_frame {
	uint64_t offset;
	uint32_t object;
	uint32_t flags; /* enum frame_flag */
};

struct stored_stack {
	stack_id parent;
	frame_id frame;
};

/* All zeroes is an empty table. */
struct stack_table {
	VECTOR(struct stored_frame) frames;
	VECTOR(struct stored_stack) stacks; /* stack N is item N - 1 */
	struct map frame_ids, stack_ids;
	size_t frames_written, stacks_written;
};

void stack_table_deinit(struct stack_table *table);

frame_id stack_table_frame(struct stack_table *table, struct stored_frame frame);
/* The stack in which @parent calls @frame. Start from EMPTY_STACK. */
stack_id stack_table_push(struct stack_table *table, stack_id parent, frame_id frame);

/* @stack is not EMPTY_STACK. */
static inline struct stored_stack stack_table_top(const struct stack_table *table, stack_id stack)
{
	return table->stacks.items[stack - 1];
}

/* Queue the frames and stacks that are new since the last call. */
void stack_table_write(struct stack_table *table, struct chunk_file *file);
