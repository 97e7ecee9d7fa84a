#include "config.h"

#include "viewer/analysis/scan.h"

#include "viewer/analysis/filter/cuts.h"
#include "viewer/analysis/filter/machine.h"

/* The field that makes an event stand for a stretch of time, which ends at the event's own. */
#define DURATION_FIELD "EVT_TIME"

enum {
	MAX_PARTS = 1 << 24 /* of one event, by a period */
};

struct scan {
	const struct query *query;
	struct machine machine;
	struct cuts cuts;
	event_receiver *receive;
	keyed_receiver *receive_keyed;
	void *context;
	struct error *err;
	const struct kind *only; /* if set, its events are kept whole */
	const bool *chunks;

	struct block block;
	const uint64_t *durations; /* of the batch, or NULL */
	bool has_parts;		   /* in the block */
	uint64_t stacks[BLOCK_SIZE], classes[BLOCK_SIZE], counts[BLOCK_SIZE], times[BLOCK_SIZE];
	uint64_t threads[BLOCK_SIZE], cpus[BLOCK_SIZE], fields[KIND_MAX_FIELDS][BLOCK_SIZE];
	int64_t keys[BLOCK_SIZE];
};

static int64_t end_of(const struct scan *scan, size_t row)
{
	return (int64_t)MIN(scan->block.batch->times[row], INT64_MAX);
}

static int64_t start_of(const struct scan *scan, size_t row)
{
	const int64_t end = end_of(scan, row);

	return scan->durations ? end - (int64_t)MIN(scan->durations[row], (uint64_t)end) : end;
}

/* Leave only the rows that pass in the block. */
static void sift(struct scan *scan)
{
	const struct query *query = scan->query;
	const struct machine *machine = &scan->machine;
	const int64_t *passes = query->has_condition ? machine->values[query->condition] : NULL;
	const int64_t *keys = machine->values[query->key];
	struct block *block = &scan->block;
	size_t kept = 0;

	for (size_t i = 0; machine->faults && !scan->err && i < block->count; i++) {
		if (passes)
			scan->err = machine_check(machine, query->condition, i);
		if (!scan->err && query->has_key && (!passes || passes[i]))
			scan->err = machine_check(machine, query->key, i);
	}
	const size_t count = scan->err ? 0 : block->count;
	while (kept < count && (!passes || passes[kept]))
		kept++;
	if (query->has_key)
		memcpy(scan->keys, keys, kept * sizeof(*keys));
	for (size_t i = kept; passes && i < count; i++) {
		block->rows[kept] = block->rows[i];
		block->starts[kept] = block->starts[i];
		block->ends[kept] = block->ends[i];
		scan->keys[kept] = keys[i];
		kept += passes[i] != 0;
	}
	block->count = kept;
	block->is_run =
		kept && !scan->has_parts && block->rows[kept - 1] - block->rows[0] == kept - 1;
}

static const uint64_t *pick(const struct block *block, const uint64_t *column, uint64_t *out)
{
	/* A filter often keeps long runs of events, and those need no copy. */
	if (column && block->is_run)
		return column + block->rows[0];
	for (size_t i = 0; column && i < block->count; i++)
		out[i] = column[block->rows[i]];
	return column ? out : NULL;
}

/* Rounded so that the shares of adjacent parts add up exactly. */
static uint64_t share_until(uint64_t value, int64_t elapsed, int64_t length)
{
	return (unsigned __int128)value * (uint64_t)elapsed / (uint64_t)length;
}

/* Times are shared among the parts of an event. What cannot be shared goes with the last. */
static void apportion(struct scan *scan, struct event_batch *out)
{
	const struct block *block = &scan->block;

	out->counts = scan->counts;
	for (size_t i = 0; i < block->count; i++) {
		const int64_t start = start_of(scan, block->rows[i]);
		const int64_t end = end_of(scan, block->rows[i]);

		scan->counts[i] = block->ends[i] == end;
		scan->times[i] = block->ends[i];
		if (block->starts[i] == start && block->ends[i] == end)
			continue;
		for (size_t f = 0; f < out->kind->fields.count; f++) {
			const struct field *field = &out->kind->fields.items[f];
			uint64_t *value = &scan->fields[f][i];

			if (!(field->flags & FIELD_SUMMED))
				continue;
			if (field->unit != UNIT_NANOSECONDS)
				*value *= scan->counts[i];
			else
				*value = share_until(*value, block->ends[i] - start, end - start) -
					 share_until(*value, block->starts[i] - start, end - start);
		}
	}
}

static void deliver(struct scan *scan)
{
	const struct block *block = &scan->block;
	const struct event_batch *in = block->batch;
	struct event_batch out = {
		.kind = in->kind,
		.rows = block->count,
		.stacks = pick(block, in->stacks, scan->stacks),
		.classes = pick(block, in->classes, scan->classes),
		.counts = pick(block, in->counts, scan->counts),
		.times = pick(block, in->times, scan->times),
		.threads = pick(block, in->threads, scan->threads),
		.cpus = pick(block, in->cpus, scan->cpus),
	};

	for (size_t i = 0; i < in->kind->fields.count; i++)
		out.fields[i] = pick(block, in->fields[i], scan->fields[i]);
	if (scan->has_parts)
		apportion(scan, &out);
	if (scan->receive)
		scan->receive(scan->context, &out);
	else
		scan->receive_keyed(scan->context, &out, scan->keys);
}

static void flush(struct scan *scan)
{
	machine_run(&scan->machine, &scan->block);
	sift(scan);
	if (scan->block.count)
		deliver(scan);
	scan->block.count = 0;
	scan->has_parts = false;
}

static inline void add_part(struct scan *scan, size_t row, int64_t start, int64_t end)
{
	struct block *block = &scan->block;

	block->rows[block->count] = row;
	block->starts[block->count] = start;
	block->ends[block->count] = end;
	if (++block->count == BLOCK_SIZE)
		flush(scan);
}

static void add_parts(struct scan *scan, size_t row, int64_t start, int64_t end)
{
	vector_for_each (period, &scan->cuts.periods)
		if (!scan->err && (end - start) / *period > MAX_PARTS)
			scan->err = error_new(
				"the expression would cut one event into more than the limit "
				"of %d parts; divide TSTAMP by more",
				MAX_PARTS);
	while (start < end && !scan->err) {
		const int64_t cut = cuts_next(&scan->cuts, start);

		scan->has_parts = true;
		add_part(scan, row, start, MIN(cut, end));
		start = cut;
	}
}

static void take_whole(struct scan *scan, size_t rows)
{
	for (size_t first = 0; first < rows && !scan->err; first += BLOCK_SIZE) {
		for (uint32_t i = 0; i < BLOCK_SIZE; i++)
			scan->block.rows[i] = (uint32_t)first + i;
		scan->block.count = MIN(rows - first, BLOCK_SIZE);
		flush(scan);
	}
}

static void take_batch(void *context, const struct event_batch *batch)
{
	struct scan *scan = context;
	const int duration = kind_find_field(batch->kind, DURATION_FIELD);

	scan->block.batch = batch;
	if (!scan->cuts.depends_on_time) {
		take_whole(scan, batch->rows);
		return;
	}
	scan->durations = duration < 0 || scan->only ? NULL : batch->fields[duration];
	for (size_t row = 0; row < batch->rows && !scan->err; row++) {
		const int64_t start = start_of(scan, row);
		const int64_t end = end_of(scan, row);

		if (start == end || cuts_next(&scan->cuts, start) >= end)
			add_part(scan, row, start, end);
		else
			add_parts(scan, row, start, end);
	}
	flush(scan);
}

static bool is_real_id(const struct program *program, const struct operation *user, size_t position,
		       size_t experiment)
{
	const struct operation *other = &program->operations.items[user->inputs[!position]];

	if (user->code != OP_WITHIN)
		return user->code >= OP_EQUAL && user->code <= OP_NOT_EQUAL &&
		       other->code == OP_CONSTANT && other->constant < (int64_t)FIRST_NAME_ID;
	vector_for_each (interval, &user->sets[user->set_count > 1 ? experiment : 0])
		if (interval->last < (int64_t)FIRST_NAME_ID)
			return true;
	return false;
}

/* What an epoch does not keep would silently match nothing. */
static struct error *check_summed(const struct program *program, const struct session *session,
				  size_t index)
{
	const char *path = session->experiments.items[index]->path;

	vector_for_each (operation, &program->operations) {
		if (operation->code == OP_TIME || operation->code == OP_SAMPLE)
			return error_new("%s is an epoch, whose samples have no times: choose "
					 "epochs instead, with DATABASE@FIRST..LAST",
					 path);
		if (operation->code == OP_CPU)
			return error_new("%s is an epoch, which sums the samples of all CPUs",
					 path);
		for (size_t i = 0; i < operation_input_count(operation->code); i++) {
			const enum opcode input =
				program->operations.items[operation->inputs[i]].code;

			if ((input == OP_PID || input == OP_LWP) &&
			    is_real_id(program, operation, i, index))
				return error_new(
					"%s is an epoch, which knows processes and threads "
					"by name only: use PID == NAMEID(\"name\")",
					path);
		}
	}
	return NULL;
}

static struct error *run(struct scan *scan, const struct session *session, size_t index,
			 enum event_detail detail)
{
	struct error *err = experiment_is_summed(session->experiments.items[index])
				    ? check_summed(&scan->query->program, session, index)
				    : NULL;

	if (err)
		return err;
	scan->machine = machine_start(&scan->query->program, session, index);
	scan->cuts = cuts_of(scan->query, session, index);
	struct event_request request = event_request_for(detail);
	const unsigned needs = machine_needs(&scan->machine);

	request.needs |= needs;
	request.only = scan->only;
	request.chunks = scan->chunks;
	if (needs)
		request.detail = EVENTS_EACH;
	if (scan->query->has_condition)
		request.earliest = machine_earliest(&scan->machine, scan->query->condition);
	err = events_read_some(session->experiments.items[index], &request, take_batch, scan);
	machine_deinit(&scan->machine);
	cuts_deinit(&scan->cuts);
	if (!err)
		return scan->err;
	error_destroy(scan->err);
	return err;
}

static struct error *scan_some(const struct session *session, size_t index,
			       struct event_request request, event_receiver *receive, void *context)
{
	struct query *query = &session->criteria->query;
	struct error *err = query->is_compiled ? NULL : query_compile(query, session, NULL);

	if (err || session->criteria->is_left_out[index])
		return err;
	if (!query->has_condition)
		return events_read_some(session->experiments.items[index], &request, receive,
					context);
	AUTO_FREE struct scan *scan = NEW(struct scan);
	scan->query = query;
	scan->receive = receive;
	scan->context = context;
	scan->only = request.only;
	scan->chunks = request.chunks;
	return run(scan, session, index, request.detail);
}

struct error *scan_whole_events(const struct session *session, size_t index,
				const struct kind *kind, event_receiver *receive, void *context)
{
	return scan_some(session, index,
			 (struct event_request){ EVENTS_EACH, NEEDS_ALL, .only = kind }, receive,
			 context);
}

struct error *scan_chunks(const struct session *session, size_t index, const bool *chunks,
			  event_receiver *receive, void *context)
{
	return scan_some(session, index,
			 (struct event_request){ EVENTS_EACH, NEEDS_ALL, .chunks = chunks },
			 receive, context);
}

struct error *scan_events(const struct session *session, size_t index, enum event_detail detail,
			  event_receiver *receive, void *context)
{
	return scan_some(session, index, event_request_for(detail), receive, context);
}

struct error *scan_keyed_events(const struct session *session, size_t index,
				const struct kind *kind, const struct query *query,
				keyed_receiver *receive, void *context)
{
	if (session->criteria->is_left_out[index])
		return NULL;
	AUTO_FREE struct scan *scan = NEW(struct scan);
	scan->query = query;
	scan->receive_keyed = receive;
	scan->context = context;
	scan->only = kind;
	return run(scan, session, index, kind ? EVENTS_EACH : EVENTS_SUMMED);
}

struct error *scan_keyed(const struct session *session, size_t index, const struct query *query,
			 keyed_receiver *receive, void *context)
{
	return scan_keyed_events(session, index, NULL, query, receive, context);
}
