#include "config.h"

#include "viewer/symbols/generated.h"

#include "collector/base/text.h"

static int compare_starts(const void *left, const void *right)
{
	const struct line_range *a = left, *b = right;

	return a->start != b->start ? COMPARE(a->start, b->start)
				    : COMPARE(a->source.line, b->source.line);
}

static const char *intern(struct map *files, const char *file)
{
	for (uint64_t key = hash_bytes(file, strlen(file));; key = hash_next(key)) {
		struct map_entry *entry = map_insert(files, key);

		if (!entry->pointer)
			entry->pointer = (void *)file;
		if (text_equal(entry->pointer, file))
			return entry->pointer;
	}
}

/* Each runs to the function's end for now. Code before the first line has only the file. */
static void add_lines(line_table *table, const struct stored_symbol *symbol, const char *file)
{
	const uint64_t end = symbol->offset + symbol->size;

	vector_push(table, (struct line_range){ symbol->offset, end, { file, 0 } });
	for (size_t i = 0; i < symbol->lines.count; i++) {
		const struct stored_line *line = &symbol->lines.items[i];

		if (line->offset < symbol->size)
			vector_push(table, (struct line_range){ symbol->offset + line->offset,
								end,
								{ file, line->line } });
	}
}

line_table generated_lines(const struct load_object *object)
{
	AUTO_DEINIT(map_deinit) struct map files = { 0 };
	line_table table = { 0 };
	size_t kept = 0;

	vector_for_each (symbol, &object->symbols)
		if (symbol->source && *symbol->source)
			add_lines(&table, symbol, intern(&files, symbol->source));
	vector_sort(&table, compare_starts);
	for (size_t i = 0; i < table.count; i++) {
		struct line_range range = table.items[i];

		if (i + 1 < table.count)
			range.end = MIN(range.end, table.items[i + 1].start);
		if (range.start < range.end)
			table.items[kept++] = range;
	}
	table.count = kept;
	return table;
}

static int compare_with_range(const void *key, const void *item)
{
	const uint64_t address = *(const uint64_t *)key;
	const struct line_range *range = item;

	return address < range->start ? -1 : address >= range->end;
}

struct source_line generated_line_at(const line_table *table, uint64_t address)
{
	const struct line_range *range = table->count
						 ? bsearch(&address, table->items, table->count,
							   sizeof(*range), compare_with_range)
						 : NULL;

	return range ? range->source : (struct source_line){ 0 };
}

line_table generated_lines_within(const line_table *table, const char *file, uint64_t start,
				  uint64_t end)
{
	line_table found = { 0 };

	vector_for_each (range, table)
		if (range->start < end && range->end > start &&
		    (!file || text_equal(file, range->source.file)))
			vector_push(&found,
				    (struct line_range){ MAX(range->start, start),
							 MIN(range->end, end), range->source });
	return found;
}
