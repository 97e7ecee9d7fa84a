#include "config.h"

#include "viewer/reader/events.h"

#include "viewer/reader/derived.h"
#include "viewer/reader/foreign.h"
#include "viewer/reader/heap_events.h"
#include "viewer/reader/progress.h"
#include "viewer/reader/read_ahead.h"
#include "viewer/reader/stacks.h"

struct event_reader {
	struct experiment *experiment;
	const struct event_request *request;
	event_receiver *receive;
	void *context;
	struct data_file file;
	bool tells_leaks;
	struct field_model *model; /* if its fields are wanted */
	chunk_list left;	   /* the chunks of events that are to be read */
};

static bool deliver(struct event_reader *reader, const struct chunk *chunk,
		    struct decoded_batch *decoded)
{
	if (!decoded->stack_ids) {
		experiment_malformed(reader->experiment, chunk);
		return false;
	}
	stacks_to_indexes(reader->experiment, decoded->stack_ids, decoded->batch.rows);
	decoded->batch.stacks = decoded->stack_ids;
	decoded->batch.chunk = chunk;
	derived_fill(reader->experiment->derived, &decoded->batch,
		     reader->tells_leaks && reader->request->detail == EVENTS_EACH);
	if (reader->model && reader->model->kind == decoded->batch.kind)
		reader->model->fill(reader->model, &decoded->batch);
	reader->receive(reader->context, &decoded->batch);
	return true;
}

static bool step(size_t done, size_t count)
{
	return progress_step("Reading events", done, count);
}

static bool is_wanted(const struct event_reader *reader, const struct chunk *chunk)
{
	const bool *chunks = reader->request->chunks;

	if (chunks && !chunks[chunk - reader->experiment->event_chunks.items])
		return false;
	return !reader->request->only || reader->request->only->id == chunk->header.kind;
}

static void leave_for_later(struct event_reader *reader, const struct chunk *chunk)
{
	if (chunk->header.type == CHUNK_EVENTS && is_wanted(reader, chunk) &&
	    chunk->header.last_time >= reader->request->earliest)
		vector_push(&reader->left, chunk);
}

/* Backwards, so that totals are known to be sound before their events are skipped. */
static void read_totals(struct event_reader *reader)
{
	AUTO_DEINIT(map_deinit) struct map covered_from = { 0 }; /* by kind */
	const size_t count = reader->experiment->event_chunks.count;
	struct decoded_batch decoded = { 0 };

	for (size_t i = count; i-- > 0 && step(count - 1 - i - reader->left.count, count);) {
		const struct chunk *chunk = &reader->experiment->event_chunks.items[i];
		const struct chunk_header *header = &chunk->header;
		const struct map_entry *covered = map_find(&covered_from, header->kind);

		if (covered && header->sequence >= covered->value)
			continue;
		leave_for_later(reader, chunk);
		if (header->type != CHUNK_TOTALS || !is_wanted(reader, chunk))
			continue;
		batch_decode(&decoded, &reader->file, reader->experiment, chunk, 0);
		if (deliver(reader, chunk, &decoded))
			map_insert(&covered_from, header->kind)->value = header->first;
	}
	columns_deinit(&decoded.columns);
}

static void read_chunks(struct event_reader *reader)
{
	const bool is_summed = reader->request->detail == EVENTS_SUMMED;
	const chunk_list *left = &reader->left;
	struct derived *derived = reader->experiment->derived;
	const unsigned needs = reader->request->needs |
			       (is_summed || !reader->tells_leaks ? 0 : derived_needs(derived));

	if (is_summed) {
		read_totals(reader);
		if (reader->tells_leaks)
			derived_deliver_totals(derived, reader->receive, reader->context);
	} else {
		vector_for_each (chunk, &reader->experiment->event_chunks)
			leave_for_later(reader, chunk);
	}

	const size_t done = is_summed ? reader->experiment->event_chunks.count - left->count : 0;
	AUTO(read_ahead_destroy)
	struct read_ahead *ahead =
		read_ahead_create(&reader->file, reader->experiment, left, needs);
	for (size_t i = 0; i < left->count && step(done + i, done + left->count); i++)
		deliver(reader, left->items[i], read_ahead_next(ahead));
}

struct error *events_read_some(struct experiment *experiment, const struct event_request *request,
			       event_receiver *receive, void *context)
{
	if (experiment->folded_values) {
		foreign_deliver(experiment, receive, context);
		return NULL;
	}
	struct event_reader reader = { experiment, request, receive, .context = context };
	if (experiment->model && !request->skips_model &&
	    (!request->only || request->only == experiment->model->kind))
		reader.model = experiment->model;
	struct error *err = reader.model ? reader.model->prepare(reader.model) : NULL;
	if (err)
		return err;
	/* Opened anew each time: there may be more experiments than descriptors. */
	err = experiment->held ? data_file_share(&reader.file, experiment->held)
			       : data_file_open(&reader.file, experiment->data_path);

	reader.tells_leaks = !request->skips_leaks &&
			     (!request->only || request->only == heap_kind_of(experiment));
	if (!experiment->derived)
		experiment->derived = derived_create(experiment);
	if (!err && (!reader.tells_leaks ||
		     derived_find_leaks(experiment->derived, experiment, &reader.file)))
		read_chunks(&reader);
	data_file_close(&reader.file);
	vector_deinit(&reader.left);
	progress_clear();
	return !err && progress_is_cancelled() ? error_new("cancelled") : err;
}

struct error *events_read(struct experiment *experiment, enum event_detail detail,
			  event_receiver *receive, void *context)
{
	const struct event_request request = event_request_for(detail);

	return events_read_some(experiment, &request, receive, context);
}
