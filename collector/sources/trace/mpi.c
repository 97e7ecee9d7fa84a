#include "config.h"

#include "collector/sources/trace/mpi.h"

#include "collector/format/kind_mpi.h"
#include "collector/format/trace_mpi.h"
#include "collector/sources/describe.h"

/* One thread may post a handle anew before another has told that it completed. */
struct request {
	struct mpi_note posting;
	uint64_t ticks;
	bool is_active;
	struct request *older;
};

struct rank {
	struct map requests; /* the newest, by handle */
	bool is_described;
};

static void *open_rank(struct process *process UNUSED)
{
	return NEW(struct rank);
}

static void add_message(const struct trace_record *record, enum message_way way,
			const struct mpi_note *note, int peer)
{
	const struct mpi_call_body *body = record->body;
	const uint64_t fields[MESSAGE_FIELD_COUNT] = {
		[MESSAGE_FIELD_FUNCTION] = body->function,
		[MESSAGE_FIELD_WAY] = way,
		[MESSAGE_FIELD_BYTES] = note->bytes,
		[MESSAGE_FIELD_PEER] = peer < 0 ? MPI_NO_PEER : (uint64_t)peer,
		[MESSAGE_FIELD_TAG] = (uint64_t)(int64_t)note->tag,
	};

	if (record->is_paused)
		return;
	record->process->collection->mpi_bytes_sent += way == MESSAGE_SENT ? note->bytes : 0;
	trace_add_event(record, &mpi_message_kind, fields);
}

/* The link to the one that the program had when it made the call. */
static struct request **find_request(struct map_entry *entry, uint64_t began)
{
	struct request **link = (struct request **)&entry->pointer;

	while ((*link)->ticks > began && (*link)->older)
		link = &(*link)->older;
	return link;
}

static void follow_request(const struct trace_record *record, const struct mpi_note *note)
{
	struct rank *rank = record->state;
	struct map_entry *entry = map_find(&rank->requests, note->request);

	if (!entry || !entry->pointer)
		return;

	struct request **link =
		find_request(entry, ((const struct mpi_call_body *)record->body)->began);
	struct request *request = *link;
	const struct mpi_note *posting = &request->posting;
	if (note->type == NOTE_STARTED && posting->type == NOTE_SEND_PLAN)
		add_message(record, MESSAGE_SENT, posting, posting->peer);
	if (note->type == NOTE_COMPLETED && request->is_active && note->peer != PEER_NONE)
		add_message(record, MESSAGE_RECEIVED, note,
			    posting->peer == PEER_IN_STATUS ? note->peer : posting->peer);
	request->is_active = note->type == NOTE_STARTED && posting->type == NOTE_RECEIVE_PLAN;
	if (note->type != NOTE_FREED && posting->type != NOTE_POSTED)
		return;
	*link = request->older;
	free(request);
	if (!entry->pointer)
		map_remove(&rank->requests, note->request);
}

static bool take_note(const struct trace_record *record, const struct mpi_note *note)
{
	struct rank *rank = record->state;

	if (note->type > NOTE_FREED || note->request == MAP_NO_KEY)
		return false;
	if (note->type <= NOTE_RECEIVED) {
		add_message(record, note->type == NOTE_SENT ? MESSAGE_SENT : MESSAGE_RECEIVED, note,
			    note->peer);
	} else if (note->type <= NOTE_RECEIVE_PLAN) {
		struct map_entry *entry = map_insert(&rank->requests, note->request);
		struct request *request = NEW(struct request);

		*request = (struct request){ *note, record->ticks, note->type == NOTE_POSTED,
					     entry->pointer };
		entry->pointer = request;
	} else {
		follow_request(record, note);
	}
	return true;
}

static void add_call(const struct trace_record *record, const struct mpi_call_body *body)
{
	const struct collection *collection = record->process->collection;
	const uint64_t duration =
		trace_ns_from_ticks(record, record->ticks - MIN(body->began, record->ticks));
	const uint64_t fields[MPI_FIELD_COUNT] = {
		[MPI_FIELD_FUNCTION] = body->function,
		[MPI_FIELD_DURATION] = MIN(duration, collection_time(collection, record->time)),
		[MPI_FIELD_MEETING] = body->meeting,
	};

	record->process->collection->mpi_call_count++;
	trace_add_event(record, &mpi_kind, fields);
}

static bool decode(const struct trace_record *record)
{
	const size_t header = offsetof(struct mpi_call_body, notes);
	const struct mpi_call_body *body = record->body;
	const struct mpi_place_body *place = record->body;
	struct rank *rank = record->state;
	bool is_sound = true;

	/* Only now, so that a launcher or a shell has no metrics, rather than zeroes. */
	if (!rank->is_described) {
		rank->is_described = record->process->collection->has_mpi = true;
		writer_add_kind(record->process->writer, &mpi_kind);
		writer_add_kind(record->process->writer, &mpi_message_kind);
	}
	if (record->type == MPI_RECORD_PLACE) {
		if (record->size != sizeof(*place) || place->rank < 0 || place->rank >= place->size)
			return false;
		describe_rank(record->process, (uint64_t)place->rank, (uint64_t)place->size);
		return true;
	}
	if (record->type > MPI_RECORD_NOTES || record->size < header ||
	    record->size > sizeof(*body) || body->function >= MPI_FUNCTION_COUNT)
		return false;
	for (size_t i = 0; i < (record->size - header) / sizeof(*body->notes); i++)
		is_sound &= take_note(record, &body->notes[i]);
	if (record->type == MPI_RECORD_CALL && !record->is_paused)
		add_call(record, body);
	return is_sound;
}

static void close_rank(struct process *process UNUSED, void *state, uint64_t time UNUSED)
{
	struct rank *rank = state;

	map_for_each (entry, &rank->requests) {
		for (struct request *request = entry->pointer, *older; request; request = older) {
			older = request->older;
			free(request);
		}
	}
	map_deinit(&rank->requests);
	free(rank);
}

const struct trace_decoder mpi_decoder = {
	.kinds = (const struct kind_spec *const[]){ NULL },
	.wants_paused = true,
	.open = open_rank,
	.decode = decode,
	.close = close_rank,
};

void mpi_warn_if_silent(struct collection *collection)
{
	if (collection->settings.traces[TRACE_MPI] && !collection->has_mpi)
		collection_message(
			collection, SEVERITY_WARNING,
			"no MPI calls were seen. The MPI library must be a shared one, and "
			"loaded when mpitrace comes on");
}
