#include "config.h"

#include "viewer/analysis/indexes.h"

#include "viewer/analysis/scan.h"

enum {
	MAX_ENTRIES = 1000000
};

struct summer {
	const struct session *session;
	size_t experiment;
	index_entries *entries;
	struct map by_key;
	struct index_entry *unknown; /* its key is the one that a map cannot hold */
	bool is_full;
};

static struct index_entry *entry_of(struct summer *summer, int64_t key)
{
	struct index_entry *entry =
		key == UNKNOWN_VALUE ? summer->unknown : map_get(&summer->by_key, key);

	if (entry || (summer->is_full = summer->entries->count == MAX_ENTRIES))
		return entry;
	entry = xcalloc(1, sizeof(*entry) + summer->session->metrics.count * sizeof(uint64_t));
	entry->key = key;
	entry->experiment = summer->experiment;
	vector_push(summer->entries, entry);
	if (key == UNKNOWN_VALUE)
		summer->unknown = entry;
	else
		map_insert(&summer->by_key, key)->pointer = entry;
	return entry;
}

static void add_batch(void *context, const struct event_batch *batch, const int64_t *keys)
{
	struct summer *summer = context;
	AUTO_FREE uint64_t **sums = xcalloc(batch->rows, sizeof(*sums));

	for (size_t row = 0; row < batch->rows; row++) {
		struct index_entry *entry = entry_of(summer, keys[row]);

		if (!entry)
			return;
		sums[row] = entry->sums;
	}
	vector_for_each (metric, &batch->kind->metrics) {
		const int index = session_find_metric(summer->session, metric->name);
		const uint64_t *values = event_batch_values(batch, metric);

		for (size_t row = 0; row < batch->rows; row++)
			if (metric->classes >> (batch->classes ? batch->classes[row] : 0) & 1)
				sums[row][index] += values ? values[row] : 1;
	}
}

struct error *index_sum(const struct session *session, const struct index_type *type,
			index_entries *entries)
{
	const size_t number = type - session->criteria->indexes.items;
	AUTO_DEINIT(query_deinit) struct query query = { 0 };
	struct summer summer = { session, .entries = entries };
	struct error *err = query_compile(&query, session, type->expression);

	for (; !err && summer.experiment < session->experiments.count; summer.experiment++) {
		if (number == INDEX_THREADS || number == INDEX_SAMPLES)
			map_clear(&summer.by_key);
		err = scan_keyed(session, summer.experiment, &query, add_batch, &summer);
	}
	map_deinit(&summer.by_key);
	if (!err && summer.is_full)
		return error_new("%s has more than the limit of %d values", type->name,
				 MAX_ENTRIES);
	return err;
}

void index_entries_deinit(index_entries *entries)
{
	vector_for_each (entry, entries)
		free(*entry);
	vector_deinit(entries);
}
