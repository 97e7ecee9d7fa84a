#include "config.h"

#include "collector/writer/stack_table.h"

/* Keeps even rows of the longest varints below CHUNK_MAX_SIZE. */
enum {
	ROWS_PER_CHUNK = 1 << 18
};

void stack_table_deinit(struct stack_table *table)
{
	vector_deinit(&table->frames);
	vector_deinit(&table->stacks);
	map_deinit(&table->frame_ids);
	map_deinit(&table->stack_ids);
}

frame_id stack_table_frame(struct stack_table *table, struct stored_frame frame)
{
	for (uint64_t key = hash_bytes(&frame, sizeof(frame));; key = hash_next(key)) {
		struct map_entry *entry = map_insert(&table->frame_ids, key);

		if (!entry->value) {
			vector_push(&table->frames, frame);
			entry->value = table->frames.count;
		}
		const struct stored_frame *found = &table->frames.items[entry->value - 1];
		if (found->offset == frame.offset && found->object == frame.object &&
		    found->flags == frame.flags)
			return (frame_id)(entry->value - 1);
	}
}

stack_id stack_table_push(struct stack_table *table, stack_id parent, frame_id frame)
{
	struct map_entry *entry = map_insert(&table->stack_ids, (uint64_t)parent << 32 | frame);

	if (!entry->value) {
		vector_push(&table->stacks, (struct stored_stack){ parent, frame });
		entry->value = table->stacks.count;
	}
	return (stack_id)entry->value;
}

static void write_frames(struct stack_table *table, struct chunk_file *file)
{
	const struct chunk_header header = {
		.type = CHUNK_FRAMES,
		.first = (uint32_t)table->frames_written,
		.count = (uint32_t)MIN(table->frames.count - table->frames_written, ROWS_PER_CHUNK),
	};
	struct buffer columns[3] = { 0 };

	for (uint32_t i = 0; i < header.count; i++) {
		const struct stored_frame *frame = &table->frames.items[table->frames_written++];

		buffer_append_varint(&columns[0], frame->object);
		buffer_append_varint(&columns[1], frame->offset);
		buffer_append_varint(&columns[2], frame->flags);
	}
	chunk_file_add_table(file, header, columns, ARRAY_SIZE(columns));
}

static void write_stacks(struct stack_table *table, struct chunk_file *file)
{
	const struct chunk_header header = {
		.type = CHUNK_STACKS,
		.first = (uint32_t)table->stacks_written + 1,
		.count = (uint32_t)MIN(table->stacks.count - table->stacks_written, ROWS_PER_CHUNK),
	};
	struct buffer columns[2] = { 0 };

	for (uint32_t i = 0; i < header.count; i++) {
		const struct stored_stack *stack = &table->stacks.items[table->stacks_written++];

		buffer_append_varint(&columns[0], table->stacks_written - stack->parent);
		buffer_append_varint(&columns[1], stack->frame);
	}
	chunk_file_add_table(file, header, columns, ARRAY_SIZE(columns));
}

void stack_table_write(struct stack_table *table, struct chunk_file *file)
{
	while (table->frames_written < table->frames.count)
		write_frames(table, file);
	while (table->stacks_written < table->stacks.count)
		write_stacks(table, file);
}
