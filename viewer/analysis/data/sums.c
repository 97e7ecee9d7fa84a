#include "config.h"

#include "viewer/analysis/data/sums.h"

#include "viewer/analysis/filter/criteria.h"
#include "viewer/analysis/scan.h"

struct data_scan {
	const struct session *session;
	const struct data_space *space;
	size_t experiment;
	data_receiver *receive;
	void *context;
};

static void take_batch(void *context, const struct event_batch *batch, const int64_t *keys)
{
	const struct data_scan *scan = context;
	const struct kind *kind = batch->kind;
	const struct data_fields fields = data_fields_of(kind);
	AUTO_FREE uint64_t *values = xcalloc(scan->session->metrics.count, sizeof(*values));
	AUTO_FREE int *metrics = xcalloc(kind->metrics.count, sizeof(*metrics));

	for (size_t i = 0; i < kind->metrics.count; i++)
		metrics[i] = session_find_metric(scan->session, kind->metrics.items[i].name);
	for (size_t at = 0; at < batch->rows; at++) {
		struct data_row row = { data_event_at(&fields, batch, scan->experiment, at),
					.thread = batch->threads[at], .key = keys[at],
					.values = values };

		row.place = &scan->space->places.items[data_space_place(scan->space, &row.event)];
		for (size_t i = 0; i < kind->metrics.count; i++) {
			const struct stored_metric *metric = &kind->metrics.items[i];
			const uint64_t *column = event_batch_values(batch, metric);
			const bool counts =
				metric->classes >> (batch->classes ? batch->classes[at] : 0) & 1;

			values[metrics[i]] = !counts ? 0 : column ? column[at] : 1;
		}
		scan->receive(scan->context, &row);
	}
}

struct error *data_scan(const struct session *session, const char *expression,
			data_receiver *receive, void *context)
{
	struct data_scan scan = { session, .receive = receive, .context = context };
	AUTO_DEINIT(query_deinit) struct query query = { 0 };
	struct error *err = data_space_of(session, &scan.space);

	if (err || (err = query_compile(&query, session, expression ?: "0")))
		return err;
	for (; scan.experiment < session->experiments.count; scan.experiment++)
		vector_for_each (kind, &session->experiments.items[scan.experiment]->kinds)
			if (kind_has_addresses(kind) &&
			    (err = scan_keyed_events(session, scan.experiment, kind, &query,
						     take_batch, &scan)))
				return err;
	return NULL;
}

struct data_sum *data_sums_add(struct data_sums *sums, uint64_t key, const void *subject,
			       const uint64_t *values)
{
	struct map_entry *entry = map_insert(&sums->by_key, key);
	struct data_sum *sum = entry->pointer;

	if (!sum) {
		sum = entry->pointer = xcalloc(1, sizeof(*sum) + sums->width * sizeof(*values));
		sum->subject = subject;
		vector_push(&sums->list, sum);
	}
	for (size_t i = 0; i < sums->width; i++)
		sum->values[i] += values[i];
	return sum;
}

const uint64_t *data_sums_find(const struct data_sums *sums, uint64_t key)
{
	const struct data_sum *sum = map_get(&sums->by_key, key);

	return sum ? sum->values : NULL;
}

void data_sums_deinit(struct data_sums *sums)
{
	vector_for_each (sum, &sums->list)
		free(*sum);
	vector_deinit(&sums->list);
	map_deinit(&sums->by_key);
}
