#include "config.h"

#include "viewer/listing/values.h"

static uint64_t key_of_line(struct source_line source)
{
	const uint64_t key[] = { hash_bytes(source.file, strlen(source.file)), source.line };

	return hash_bytes(key, sizeof(key));
}

static void match_lines(struct listing_values *values, struct profile *profile)
{
	const struct listing *listing = values->listing;
	struct map ids = { 0 };

	values->lines = sites_create(profile, SITE_FILE_LINE);
	for (site_id id = 0; id < values->lines->list.count; id++)
		if (values->lines->list.items[id].source.file)
			map_insert(&ids, key_of_line(values->lines->list.items[id].source))->value =
				id;
	for (size_t i = 0; i < listing->entries.count; i++)
		if (listing->entries.items[i].kind == ENTRY_SOURCE)
			values->by_entry[i] =
				map_insert(&ids, key_of_line(listing->entries.items[i].source))
					->value;
	map_deinit(&ids);
}

/* A call has two sites: its first byte as a leaf, its last as a caller. One stack may have both. */
static void match_instructions(struct listing_values *values, struct profile *profile)
{
	const struct listing *listing = values->listing;
	struct sites *sites = values->instructions = sites_create(profile, SITE_PC);
	AUTO_FREE site_id *merged = xcalloc(sites->list.count, sizeof(*merged));
	struct map ids = { 0 };

	for (site_id id = 0; id < sites->list.count; id++) {
		const struct site *site = &sites->list.items[id];

		merged[id] = id;
		if (symbols_function(listing->session->symbols, site->function)->module ==
		    listing->target->module)
			map_insert(&ids, site->address)->value = id;
	}
	for (size_t i = 0; i < listing->entries.count; i++) {
		const struct entry *entry = &listing->entries.items[i];

		for (uint64_t byte = 0; byte < entry->size; byte++) {
			const struct map_entry *id = map_find(&ids, entry->address + byte);

			if (id)
				merged[id->value] = values->by_entry[i] =
					values->by_entry[i] ?: id->value;
		}
	}
	for (node_id node = 0; node < profile->nodes.count; node++)
		sites->by_node[node] = merged[sites->by_node[node]];
	map_deinit(&ids);
}

struct listing_values listing_values_of(const struct listing *listing, struct profile *profile)
{
	struct listing_values values = { listing, .by_entry = xcalloc(listing->entries.count,
								      sizeof(site_id)) };

	vector_for_each (entry, &listing->entries) {
		if (entry->kind == ENTRY_SOURCE && entry->has_values && !values.lines)
			match_lines(&values, profile);
		if (entry->kind == ENTRY_INSTRUCTION && !values.instructions)
			match_instructions(&values, profile);
	}
	return values;
}

void listing_values_deinit(struct listing_values *values)
{
	sites_destroy(values->lines);
	sites_destroy(values->instructions);
	free(values->by_entry);
}

struct function_value listing_value(const struct listing_values *values, size_t entry,
				    size_t metric)
{
	const struct entry *listed = &values->listing->entries.items[entry];
	struct sites *sites = listed->kind == ENTRY_SOURCE ? values->lines : values->instructions;

	if (!listed->has_values || values->by_entry[entry] == TOTAL_SITE)
		return (struct function_value){ 0 };
	return sites_values(sites, metric)[values->by_entry[entry]];
}
