#include "config.h"

#include "collector/sources/kernel/frames.h"

#include <linux/perf_event.h>

#include "collector/base/clock.h"

struct kernel_frames {
	struct kernel_names *names;
	struct writer *writer;
	struct map objects;   /* ids, by an image's identity */
	struct map functions; /* that have a record, by object id and offset */
};

static const struct kernel_image unnamed_image = { .path = (char *)"[unnamed]", .size = 1 };
static const struct kernel_place unnamed = { &unnamed_image, "<Unnamed-kernel-code>", 0, 1 };

struct kernel_chain kernel_chain_read(struct cursor *sample)
{
	const uint64_t count = cursor_u64(sample);
	const uint64_t *entries = cursor_bytes(sample, MIN(count, UINT16_MAX) * sizeof(*entries));

	return (struct kernel_chain){ entries, entries ? MIN(count, UINT16_MAX) : 0 };
}

struct kernel_frames *kernel_frames_create(struct kernel_names *names, struct writer *writer)
{
	struct kernel_frames *frames = NEW(struct kernel_frames);

	frames->names = names;
	frames->writer = writer;
	writer_add_metric(writer, &clock_kind, &kernel_cpu_metric);
	return frames;
}

void kernel_frames_destroy(struct kernel_frames *frames)
{
	if (!frames)
		return;
	map_deinit(&frames->objects);
	map_deinit(&frames->functions);
	free(frames);
}

static uint32_t store_image(struct kernel_frames *frames, const struct kernel_image *image)
{
	struct map_entry *entry = map_insert(&frames->objects, image->identity);

	if (!entry->value) {
		const struct stored_object object = {
			.type = STORED_KERNEL,
			.path = image->path,
			.build_id = image->build_id,
			.build_id_size = image->build_id_size,
			.size = image->size,
		};

		entry->value = writer_add_object(frames->writer, &object);
	}
	return (uint32_t)entry->value;
}

static void store_function(struct kernel_frames *frames, uint32_t object,
			   const struct kernel_place *place)
{
	struct map_entry *entry =
		map_insert(&frames->functions, (uint64_t)object << 32 | place->offset);
	struct record record = { .type = RECORD_SYMBOL };

	if (entry->value)
		return;
	entry->value = true;
	record_number(&record, SYMBOL_OBJECT, object);
	record_number(&record, SYMBOL_OFFSET, place->offset);
	record_number(&record, SYMBOL_SIZE, place->size);
	record_text(&record, SYMBOL_NAME, place->name);
	writer_add_record(frames->writer, &record);
}

static struct stored_frame frame_at(struct kernel_frames *frames, uint64_t address, bool is_return,
				    uint64_t now)
{
	struct stored_frame frame = { 0 };
	struct kernel_place place;

	if (kernel_names_find(frames->names, address - is_return, now, &place)) {
		frame.offset = address - place.image->start;
		frame.flags = is_return ? FRAME_RETURN : 0;
	} else {
		place = unnamed;
	}
	frame.object = store_image(frames, place.image);
	store_function(frames, frame.object, &place);
	return frame;
}

/* The entries between the kernel's marker and the next one. */
static struct kernel_chain kernel_part(struct kernel_chain chain)
{
	size_t first = 0, end;

	while (first < chain.count && chain.entries[first] != PERF_CONTEXT_KERNEL)
		first++;
	if (first++ == chain.count)
		return (struct kernel_chain){ 0 };
	for (end = first; end < chain.count && chain.entries[end] < PERF_CONTEXT_MAX;)
		end++;
	return (struct kernel_chain){ chain.entries + first, end - first };
}

stack_id kernel_frames_push(struct kernel_frames *frames, stack_id user, struct kernel_chain chain)
{
	struct stack_table *table = writer_stacks(frames->writer);
	const struct kernel_chain part = kernel_part(chain);
	const uint64_t now = part.count ? clock_now() : 0;
	stack_id stack = user;

	for (size_t i = part.count; i-- > 0;) {
		const struct stored_frame frame = frame_at(frames, part.entries[i], i > 0, now);

		stack = stack_table_push(table, stack, stack_table_frame(table, frame));
	}
	return stack;
}
