#include "config.h"

#include "viewer/views/listings.h"

#include <inttypes.h>
#include <stdio.h>

#include "collector/base/text.h"
#include "viewer/listing/values.h"
#include "viewer/views/compared_source.h"
#include "viewer/views/measures.h"

struct widths {
	int line, address;
};

static struct widths widths_of(const struct listing *listing)
{
	uint64_t line = 0, address = 0;

	vector_for_each (entry, &listing->entries) {
		line = MAX(line, entry->source.line);
		address = MAX(address, entry->address);
	}
	return (struct widths){ snprintf(NULL, 0, "%" PRIu64, line),
				snprintf(NULL, 0, "%" PRIx64, address) };
}

static const char *text_of(struct table *table, const struct entry *entry, struct widths widths)
{
	char line[sizeof("4294967295")] = "?";

	if (entry->source.line)
		snprintf(line, sizeof(line), "%" PRIu32, entry->source.line);
	if (entry->kind == ENTRY_SOURCE)
		return table_text(table, "%*s.%s%s", widths.line, line, *entry->text ? " " : "",
				  entry->text);
	if (entry->kind == ENTRY_INDEX || entry->kind == ENTRY_REMARK)
		return table_text(table, "%*s  %s", widths.line, "", entry->text);
	return table_text(table, "    [%*s]  %*" PRIx64 "%c  %s", widths.line, line, widths.address,
			  entry->address, entry->kind == ENTRY_INSTRUCTION ? ':' : '*',
			  entry->text);
}

static void add_field_columns(struct table *table)
{
	static const char *const names[][2] = {
		{ "kind", "Kind" },
		{ "file", "File" },
		{ "line", "Line" },
		{ "address", "Address" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		vector_push(&table->columns,
			    (struct column){ names[i][0], names[i][1], "", false });
}

static void fill_fields(struct table *table, const struct entry *entry, struct cell *cells)
{
	static const char *const kinds[] = {
		[ENTRY_SOURCE] = "source",
		[ENTRY_INSTRUCTION] = "instruction",
		[ENTRY_BRANCH_TARGET] = "branch_target",
		[ENTRY_INDEX] = "index",
		[ENTRY_REMARK] = "commentary",
	};

	cells[0] = cell_of_text(kinds[entry->kind]);
	if (entry->source.file && entry->source.line) {
		cells[1] = cell_of_text(table_text(table, "%s", entry->source.file));
		cells[2] = cell_of_unit(UNIT_NUMBER, entry->source.line);
	}
	if (entry->kind == ENTRY_INSTRUCTION || entry->kind == ENTRY_BRANCH_TARGET)
		cells[3] = cell_of_text(table_text(table, "0x%" PRIx64, entry->address));
}

static void set_title(struct table *table, const struct listing *listing)
{
	struct buffer title = { 0 };

	vector_for_each (heading, &listing->headings)
		buffer_printf(&title, "%s%s", title.size ? "\n" : "",
			      table_text(table, "%s", *heading));
	vector_push(&table->strings, buffer_take_string(&title));
	table->title = vector_last(&table->strings);
}

static uint64_t value_of(const struct listing_values *values, size_t entry,
			 const struct measure *measure)
{
	const struct function_value value = listing_value(values, entry, measure->metric);

	return measure->flavor == FLAVOR_EXCLUSIVE ? value.exclusive : value.inclusive;
}

/* In a disassembly, lines and instructions are each held against their own kind. */
static void mark_hot_rows(const struct listing_values *values, const struct measure *measure,
			  struct table *table)
{
	const struct listing *listing = values->listing;
	const struct entry *entries = listing->entries.items;
	uint64_t largest[ENTRY_REMARK + 1] = { 0 };

	for (size_t i = 0; i < listing->entries.count; i++)
		largest[entries[i].kind] =
			MAX(largest[entries[i].kind], value_of(values, i, measure));
	for (size_t i = 0; i < listing->entries.count; i++) {
		const unsigned __int128 value = value_of(values, i, measure);

		if (value && value * 100 >= (unsigned __int128)largest[entries[i].kind] *
						    listing_style_threshold(listing->style))
			table->cells.items[i * table->columns.count] = cell_of_text("##");
	}
}

static void set_shares(struct entry *entry, struct function_value value, uint64_t total)
{
	entry->exclusive_share = (double)value.exclusive / (double)total;
	entry->inclusive_share = (double)value.inclusive / (double)total;
}

static void fill_values(const struct model *model, struct profile *profile, struct listing *listing,
			bool marks_one_metric, struct table *table)
{
	const struct measure *sort = model_sort_measure(model);
	AUTO_DEINIT(listing_values_deinit)
	struct listing_values values = listing_values_of(listing, profile);

	for (size_t i = 0; i < listing->entries.count; i++) {
		struct cell *cells = &table->cells.items[i * table->columns.count + 1];

		if (!listing->entries.items[i].has_values)
			continue;
		vector_for_each (measure, &model->measures)
			cells = measure_fill(model, measure, value_of(&values, i, measure),
					     profile->totals[measure->metric], cells);
		if (sort && profile->totals[sort->metric])
			set_shares(&listing->entries.items[i],
				   listing_value(&values, i, sort->metric),
				   profile->totals[sort->metric]);
	}
	vector_for_each (measure, &model->measures)
		if ((measure->shows_value || measure->shows_percent) &&
		    !model->session->metrics.items[measure->metric].is_ratio &&
		    (!marks_one_metric || !sort || measure->metric == sort->metric))
			mark_hot_rows(&values, measure, table);
}

static struct listing_parts take_parts(struct listing *listing)
{
	const char *path = listing->target->file;
	const struct source_file *file = path ? &listing_file(listing, path)->file : NULL;
	const bool is_found = file && file->found_at;
	const struct listing_parts parts = {
		listing->entries, listing->map.first_line, listing->map.last_line, !is_found,
		is_found && !file->is_archived ? xstrdup(file->found_at) : NULL
	};

	listing->entries = (entry_list){ 0 };
	return parts;
}

void listing_parts_deinit(struct listing_parts *parts)
{
	entries_deinit(&parts->entries);
	free(parts->found_at);
}

struct error *listings_build(struct model *model, struct profile *profile,
			     const struct listing_request *request, struct table *table)
{
	AUTO_DEINIT(listing_deinit)
	struct listing listing =
		listing_start(model->session, &request->target, request->settings, request->kind);
	listing.is_compared = request->comparison;
	struct error *err = request->kind == LISTING_SOURCE ? listing_add_source(&listing)
							    : listing_add_disassembly(&listing);

	if (err)
		return err;
	table_deinit(table);
	if (request->comparison)
		compared_source_sum(request->comparison, &listing);
	set_title(table, &listing);
	if (profile || request->comparison)
		vector_push(&table->columns, (struct column){ "hot", "", "", false });
	if (request->comparison)
		compared_add_columns(model, request->comparison, table);
	else if (profile)
		measures_add_columns(model, &model->measures, table);
	const size_t first_field = table->columns.count;
	const struct widths widths = widths_of(&listing);
	if (request->has_fields)
		add_field_columns(table);
	vector_for_each (entry, &listing.entries) {
		const char *text = request->has_fields ? table_text(table, "%s", entry->text)
						       : text_of(table, entry, widths);
		struct cell *cells = table_add_row(table, (struct row){ .name = text });

		if (request->has_fields)
			fill_fields(table, entry, cells + first_field);
	}
	if (request->comparison)
		compared_source_fill(model, request->comparison, &listing, table);
	else if (profile)
		fill_values(model, profile, &listing, request->marks_one_metric, table);
	if (request->parts)
		*request->parts = take_parts(&listing);
	return NULL;
}
