#include "config.h"

#include "viewer/views/compared_source.h"

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/analysis/matching.h"
#include "viewer/symbols/clones.h"

/* The entries of the rows come after it. */
enum {
	ELSEWHERE = TOTAL_SITE + 1
};

struct placer {
	const struct comparison *comparison;
	struct listing *listing;
	struct symbols *symbols;
	/* The lines of headings in the listed build: by match, and by the hash of a symbol. */
	struct map by_match, by_symbol;
	struct map entries; /* by line: those that the listing has */
	site_id *known;	    /* by location */
};

static void find_headings(struct placer *placer)
{
	const struct listing_target *target = placer->listing->target;

	for (function_id id = 0; id < symbols_function_count(placer->symbols); id++) {
		const function_id match = placer->comparison->matches[id];

		if (!match || symbols_function(placer->symbols, id)->module != target->module)
			continue;
		const struct source_line heading = symbols_definition(placer->symbols, id);
		if (same_file(heading.file, target->file))
			map_insert(&placer->by_match, match)->value = heading.line;
	}
	/* These need not have run, as when a change took all their time away. */
	vector_for_each (piece, &placer->listing->map.pieces) {
		size_t length;

		if (!piece->symbol || !same_file(piece->definition.file, target->file))
			continue;
		const char *name = clone_source_name(piece->symbol, &length);
		map_insert(&placer->by_symbol, hash_bytes(name, length))->value =
			piece->definition.line;
	}
}

static uint32_t listed_heading(const struct placer *placer, function_id id)
{
	const struct function *function = symbols_function(placer->symbols, id);
	const char *symbol = function->symbol ?: function->name;
	const struct map_entry *heading =
		map_find(&placer->by_match, placer->comparison->matches[id])
			?: map_find(&placer->by_symbol, hash_bytes(symbol, strlen(symbol)));

	return heading ? heading->value : 0;
}

/* The listing's line for a location, or 0. */
static uint32_t line_of(struct placer *placer, const struct location *location)
{
	const struct listing_target *target = placer->listing->target;
	const struct function *function = symbols_function(placer->symbols, location->function);
	const struct source_line source = location->source;

	if (!source.line || !source.file ||
	    !text_equal(path_base(source.file), path_base(target->file)))
		return 0;
	const bool is_same_path = same_file(source.file, target->file);
	if (function->module == target->module)
		return is_same_path ? source.line : 0;
	const uint32_t own = match_heading(placer->symbols, location->function, source.file);
	const uint32_t listed = listed_heading(placer, location->function);
	if (!own)
		return is_same_path ? source.line : 0;
	const uint32_t line = listed ? source.line - own + listed : 0;
	if (map_find(&placer->entries, line))
		return line;
	if (!target->is_alone && (listed || is_same_path))
		listing_heading(placer->listing,
				"Warning: %s in %s has values with no line here; 'lines' has them",
				function->name, function->object_path);
	return 0;
}

static site_id find_entry(void *context, const struct node *node)
{
	struct placer *placer = context;
	site_id *known = &placer->known[node->location];

	if (!*known) {
		const uint32_t line =
			line_of(placer, symbols_location(placer->symbols, node->location));
		const struct map_entry *entry = map_find(&placer->entries, line);

		*known = entry ? entry->value : ELSEWHERE;
	}
	return *known;
}

static site_id entry_of_row(size_t row)
{
	return ELSEWHERE + 1 + row;
}

void compared_source_sum(struct comparison *comparison, struct listing *listing)
{
	struct symbols *symbols = listing->session->symbols;
	AUTO_FREE site_id *known = xcalloc(symbols_location_count(symbols), sizeof(*known));
	struct placer placer = { comparison, listing, symbols, .known = known };

	for (size_t i = 0; i < listing->entries.count; i++)
		if (listing->entries.items[i].kind == ENTRY_SOURCE)
			map_insert(&placer.entries, listing->entries.items[i].source.line)->value =
				entry_of_row(i);
	find_headings(&placer);
	comparison_sum(comparison, find_entry, &placer);
	map_deinit(&placer.by_match);
	map_deinit(&placer.by_symbol);
	map_deinit(&placer.entries);
}

static uint64_t largest_in(const struct comparison *comparison, const struct measure *measure,
			   size_t row)
{
	return compared_largest(comparison,
				(struct quantity){ entry_of_row(row), measure->metric,
						   measure->flavor != FLAVOR_EXCLUSIVE });
}

static void set_shares(const struct comparison *comparison, size_t metric, size_t row,
		       struct entry *entry)
{
	const double total =
		(double)(compared_largest(comparison, (struct quantity){ TOTAL_SITE, metric, true })
				 ?: 1);
	struct quantity quantity = { entry_of_row(row), metric, false };

	entry->exclusive_share = (double)compared_largest(comparison, quantity) / total;
	quantity.is_inclusive = true;
	entry->inclusive_share = (double)compared_largest(comparison, quantity) / total;
}

void compared_source_fill(const struct model *model, const struct comparison *comparison,
			  struct listing *listing, struct table *table)
{
	AUTO_FREE uint64_t *peaks = xcalloc(model->measures.count, sizeof(*peaks));
	const double threshold = listing_style_threshold(listing->style);

	for (size_t row = 0; row < listing->entries.count; row++) {
		for (size_t i = 0; i < model->measures.count; i++) {
			const uint64_t value =
				largest_in(comparison, &model->measures.items[i], row);

			peaks[i] = MAX(peaks[i], value);
		}
	}
	for (size_t row = 0; row < listing->entries.count; row++) {
		struct cell *cells = &table->cells.items[row * table->columns.count];
		bool has_values = listing->entries.items[row].has_values;

		for (size_t i = 0; i < model->measures.count; i++) {
			const struct measure *measure = &model->measures.items[i];
			const uint64_t value = largest_in(comparison, measure, row);

			has_values |= value > 0;
			if (value && (measure->shows_value || measure->shows_percent) &&
			    100 * (double)value >= threshold * (double)peaks[i])
				cells[0] = cell_of_text("##");
		}
		if (has_values)
			compared_fill(model, comparison, entry_of_row(row), cells + 1);
		if (model->measures.count)
			set_shares(comparison, model_sort_measure(model)->metric, row,
				   &listing->entries.items[row]);
	}
}

void compared_source_retarget(const struct session *session, struct listing_target *target)
{
	AUTO_DEINIT(map_deinit) struct map seen = { 0 };
	size_t latest = comparison_last_side(session, target->module);

	for (function_id id = 0; target->file && id < symbols_function_count(session->symbols);
	     id++) {
		struct module *module = symbols_function(session->symbols, id)->module;

		if (!module || map_insert(&seen, (uintptr_t)module)->value++ ||
		    comparison_last_side(session, module) <= latest)
			continue;
		line_table lines =
			symbols_lines(session->symbols, module, target->file, 0, UINT64_MAX);
		if (lines.count) {
			latest = comparison_last_side(session, module);
			*target = (struct listing_target){ .module = module, .file = target->file };
		}
		vector_deinit(&lines);
	}
}
