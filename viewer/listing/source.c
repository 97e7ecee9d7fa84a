/* A source file, line by line. */
#include "config.h"

#include "viewer/listing/listing.h"

static uint32_t index_line(const struct piece *piece, const char *file)
{
	return same_file(piece->definition.file, file) && piece->definition.line
		       ? piece->definition.line
		       : piece->first_line;
}

static int by_index_line(const void *left, const void *right, void *file)
{
	const struct piece *a = left, *b = right;

	return COMPARE(index_line(a, file), index_line(b, file)) ?: COMPARE(a->start, b->start);
}

/* The numbers of a line are those of every module that has code from it. */
static void add_other_modules(struct listing *listing)
{
	struct symbols *symbols = listing->session->symbols;
	struct map seen = { 0 };

	map_insert(&seen, (uintptr_t)listing->target->module);
	for (location_id id = 0; id < symbols_location_count(symbols); id++) {
		const struct location *location = symbols_location(symbols, id);
		struct module *module = symbols_function(symbols, location->function)->module;

		if (!location->source.line ||
		    !same_file(location->source.file, listing->target->file))
			continue;
		map_insert(&listing->map.lines, location->source.line);
		if (map_find(&seen, (uintptr_t)module))
			continue;
		map_insert(&seen, (uintptr_t)module);
		listing_name_module(listing, module);

		const struct listing_target target = { module, .file = listing->target->file };
		AUTO_DEINIT(code_map_deinit) struct code_map map = code_map_of(symbols, &target);
		map_for_each (line, &map.lines)
			map_insert(&listing->map.lines, line->key);
	}
	map_deinit(&seen);
}

static int by_number(const void *left, const void *right)
{
	return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void add_lines(struct listing *listing, const struct listed_file *file)
{
	const struct code_map *map = &listing->map;
	const bool is_alone = listing->target->is_alone && map->first_line;
	VECTOR(uint32_t) lines = { 0 };
	size_t next = 0;

	for (size_t i = 0; i < file->lines.count; i++)
		vector_push(&lines, i + 1);
	/* No number is lost with a file that is missing or has become shorter. */
	map_for_each (line, &map->lines)
		if (line->key > file->lines.count)
			vector_push(&lines, line->key);
	vector_sort(&lines, by_number);
	vector_for_each (line, &lines) {
		const bool is_shown =
			!is_alone || (*line >= map->first_line && *line <= map->last_line);

		if (is_shown) {
			listing_add_remarks(listing, file, *line);
			listing_add_line(listing, file, *line, map_find(&map->lines, *line));
		}
		for (; next < map->pieces.count &&
		       index_line(&map->pieces.items[next], file->path) <= *line;
		     next++) {
			const struct piece *piece = &map->pieces.items[next];
			const bool is_own = same_file(piece->definition.file, file->path);

			if (is_shown && piece->first_line && (!is_alone || piece->is_target))
				listing_add_index(listing, piece, is_own ? NULL : file->path);
		}
	}
	vector_deinit(&lines);
}

struct error *listing_add_source(struct listing *listing)
{
	const struct listing_target *target = listing->target;

	if (symbols_object(target->module)->type == STORED_KERNEL)
		return error_new(
			"the lines of the kernel are not recorded; `listing` gives the offsets");
	if (!target->file)
		return error_new("%s has no source lines for this function: build it with -g, or "
				 "use disasm",
				 symbols_object(target->module)->path);
	listing_name_module(listing, target->module);
	if (!listing->is_compared)
		add_other_modules(listing);
	const struct listed_file *file = listing_file(listing, target->file);
	if (listing->map.pieces.count)
		qsort_r(listing->map.pieces.items, listing->map.pieces.count, sizeof(struct piece),
			by_index_line, (void *)target->file);
	add_lines(listing, file);
	return NULL;
}
