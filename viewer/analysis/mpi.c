#include "config.h"

#include "viewer/analysis/mpi.h"

#include "viewer/analysis/scan.h"

/* Of one experiment. */
struct reading {
	struct mpi_summary *summary;
	int64_t rank;
	struct mpi_sums by_function[MPI_FUNCTION_COUNT];
	struct map *pairs; /* indexes, from 1 */
};

bool mpi_is_traced(const struct session *session)
{
	vector_for_each (experiment, &session->experiments)
		if (experiment_kind_like(*experiment, &mpi_kind))
			return true;
	return false;
}

void mpi_sums_add(struct mpi_sums *sums, const struct mpi_sums *more)
{
	sums->time += more->time;
	sums->calls += more->calls;
	for (size_t way = 0; way < MESSAGE_WAY_COUNT; way++) {
		sums->messages[way] += more->messages[way];
		sums->bytes[way] += more->bytes[way];
	}
}

static void take_calls(struct reading *reading, const struct event_batch *batch)
{
	for (size_t row = 0; row < batch->rows; row++) {
		const uint64_t function = batch->fields[MPI_FIELD_FUNCTION][row];

		if (function >= MPI_FUNCTION_COUNT)
			continue;
		reading->by_function[function].calls += batch->counts ? batch->counts[row] : 1;
		reading->by_function[function].time += batch->fields[MPI_FIELD_DURATION][row];
	}
}

static void add_to_pair(struct reading *reading, uint64_t peer, uint64_t bytes)
{
	struct mpi_summary *summary = reading->summary;

	if (peer > INT32_MAX || reading->rank == NO_RANK) {
		summary->unpaired_bytes += bytes;
		return;
	}

	struct map_entry *known = map_insert(reading->pairs, (uint64_t)reading->rank << 32 | peer);
	if (!known->value) {
		vector_push(&summary->pairs, (struct mpi_pair){ .sender = (uint32_t)reading->rank,
								.receiver = (uint32_t)peer });
		known->value = summary->pairs.count;
	}
	summary->pairs.items[known->value - 1].messages++;
	summary->pairs.items[known->value - 1].bytes += bytes;
}

static void take_messages(struct reading *reading, const struct event_batch *batch)
{
	const uint64_t *const *fields = batch->fields;

	for (size_t row = 0; row < batch->rows; row++) {
		const uint64_t function = fields[MESSAGE_FIELD_FUNCTION][row],
			       way = fields[MESSAGE_FIELD_WAY][row];

		if (function >= MPI_FUNCTION_COUNT || way >= MESSAGE_WAY_COUNT)
			continue;
		reading->by_function[function].messages[way]++;
		reading->by_function[function].bytes[way] += fields[MESSAGE_FIELD_BYTES][row];
		if (way == MESSAGE_SENT)
			add_to_pair(reading, fields[MESSAGE_FIELD_PEER][row],
				    fields[MESSAGE_FIELD_BYTES][row]);
	}
}

static void take_batch(void *reading, const struct event_batch *batch)
{
	if (kind_is(batch->kind, &mpi_kind))
		take_calls(reading, batch);
	else if (kind_is(batch->kind, &mpi_message_kind))
		take_messages(reading, batch);
}

static int compare_pairs(const void *left, const void *right)
{
	const struct mpi_pair *a = left, *b = right;

	if (a->bytes != b->bytes)
		return COMPARE(b->bytes, a->bytes);
	return COMPARE(a->sender, b->sender) ?: COMPARE(a->receiver, b->receiver);
}

struct error *mpi_summary_read(const struct session *session, struct mpi_summary *ret)
{
	AUTO_DEINIT(map_deinit) struct map pairs = { 0 };
	struct error *err = NULL;

	*ret = (struct mpi_summary){ 0 };
	for (size_t i = 0; i < session->experiments.count && !err; i++) {
		struct reading reading = { ret, session->experiments.items[i]->rank,
					   .pairs = &pairs };

		if (!experiment_kind_like(session->experiments.items[i], &mpi_kind))
			continue;
		/* This cuts calls at the edges of a filter on time, as profiles do. */
		err = scan_events(session, i, EVENTS_EACH, take_batch, &reading);
		for (enum mpi_function function = 0; function < MPI_FUNCTION_COUNT; function++) {
			const struct mpi_sums *sums = &reading.by_function[function];

			if (sums->time || sums->calls || sums->messages[MESSAGE_SENT] ||
			    sums->messages[MESSAGE_RECEIVED])
				vector_push(&ret->cells,
					    (struct mpi_cell){ function, reading.rank, *sums });
			mpi_sums_add(&ret->total, sums);
		}
	}
	vector_sort(&ret->pairs, compare_pairs);
	return err;
}

void mpi_summary_deinit(struct mpi_summary *summary)
{
	vector_deinit(&summary->cells);
	vector_deinit(&summary->pairs);
}
