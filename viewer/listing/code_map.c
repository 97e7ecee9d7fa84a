#include "config.h"

#include "viewer/listing/code_map.h"

#include <inttypes.h>

#include "collector/base/text.h"

enum {
	MAX_UNBOUNDED_SIZE = 1 << 20 /* of code that nothing gives an end */
};

bool same_file(const char *a, const char *b)
{
	return a && b && (a == b || text_equal(a, b));
}

char *code_name_at(struct image *image, const struct naming *naming, uint64_t address)
{
	const struct code_range range = image_function_at(image, address);

	if (!range.name)
		return xasprintf("<static>@0x%" PRIx64, range.start);
	AUTO_FREE char *name = demangle_symbol(range.name);
	return naming_name(naming, &(struct function){ .name = name, .symbol = range.name });
}

static bool is_of_target(struct image *image, const struct listing_target *target, uint64_t address)
{
	return target->is_function && !target->is_inlined &&
	       image_function_at(image, address).start == target->address;
}

/* Stubs and code without symbols or unwind tables are in no list. */
static void add_unlisted(struct image *image, const struct listing_target *target,
			 code_ranges *ranges)
{
	uint64_t low = 0, high = target->size ?: MAX_UNBOUNDED_SIZE;

	if (!target->is_function || target->is_inlined || code_ranges_find(ranges, target->address))
		return;
	vector_for_each (range, ranges)
		if (range->start > target->address)
			high = MIN(high, range->start - target->address);
	while (low < high) {
		const uint64_t middle = low + (high - low) / 2;

		if (is_of_target(image, target, target->address + middle))
			low = middle + 1;
		else
			high = middle;
	}
	code_ranges_add(ranges, target->address, MAX(low, 1), NULL);
	code_ranges_sort(ranges);
}

static void note_line(struct code_map *map, uint32_t line, bool is_of_function)
{
	map_insert(&map->lines, line);
	if (!is_of_function)
		return;
	map->first_line = map->first_line ? MIN(map->first_line, line) : line;
	map->last_line = MAX(map->last_line, line);
}

static bool is_defined_at(struct source_line a, struct source_line b)
{
	return a.line == b.line && same_file(a.file, b.file);
}

/* A line that only calls an inlined function has code too, though no line table says so. */
static void note_frames(struct code_map *map, const struct listing_target *target,
			struct piece *piece, const source_frames *frames)
{
	const bool is_own = piece->is_target && !target->is_inlined;
	const bool is_elsewhere = !same_file(target->file, target->definition.file);

	vector_for_each (frame, frames) {
		const uint32_t line = frame->source.line;
		const bool is_copy =
			is_defined_at(frame->inlined ? frame->inlined->declared : piece->definition,
				      target->definition);

		piece->is_target |= is_copy && target->is_inlined;
		if (!line || !same_file(frame->source.file, target->file))
			continue;
		note_line(map, line, is_copy || (is_own && (!frame->inlined || is_elsewhere)));
		piece->first_line = piece->first_line ? MIN(piece->first_line, line) : line;
	}
}

static void read_lines(struct symbols *symbols, const struct listing_target *target,
		       struct code_map *map)
{
	struct debug_info *info = symbols_debug_info(symbols, target->module);
	line_table lines = symbols_lines(symbols, target->module, NULL, map->pieces.items[0].start,
					 vector_last(&map->pieces).end);
	source_frames frames = { 0 };
	size_t next = 0;

	vector_for_each (piece, &map->pieces) {
		while (next < lines.count && lines.items[next].end <= piece->start)
			next++;
		for (size_t i = next; i < lines.count && lines.items[i].start < piece->end; i++) {
			debug_info_frames(info, MAX(lines.items[i].start, piece->start), &frames);
			note_frames(map, target, piece, &frames);
		}
	}
	vector_deinit(&frames);
	vector_deinit(&lines);
}

static void find_pieces(struct symbols *symbols, const struct listing_target *target,
			const line_table *lines, struct code_map *map)
{
	struct image *image = symbols_image(symbols, target->module);
	struct debug_info *info = symbols_debug_info(symbols, target->module);
	code_ranges ranges = image_pieces(image);
	size_t next = 0;

	add_unlisted(image, target, &ranges);
	vector_for_each (range, &ranges) {
		const bool is_target = is_of_target(image, target, range->start);

		while (next < lines->count && lines->items[next].end <= range->start)
			next++;
		if (is_target || target->is_whole ||
		    (next < lines->count && lines->items[next].start < range->end))
			vector_push(&map->pieces,
				    (struct piece){ range->start, range->end, range->name,
						    debug_info_definition(info, range->start), 0,
						    is_target });
	}
	vector_deinit(&ranges);
}

struct code_map code_map_of(struct symbols *symbols, const struct listing_target *target)
{
	struct code_map map = { 0 };
	line_table lines = { 0 };

	if (target->file)
		lines = symbols_lines(symbols, target->module, target->file, 0, UINT64_MAX);
	vector_for_each (range, &lines)
		if (range->source.line)
			note_line(&map, range->source.line, false);
	if (symbols_image(symbols, target->module))
		find_pieces(symbols, target, &lines, &map);
	if (map.pieces.count && target->file)
		read_lines(symbols, target, &map);
	if (map.first_line && same_file(target->file, target->definition.file) &&
	    target->definition.line)
		map.first_line = MIN(map.first_line, target->definition.line);
	vector_deinit(&lines);
	return map;
}

void code_map_deinit(struct code_map *map)
{
	vector_deinit(&map->pieces);
	map_deinit(&map->lines);
}
