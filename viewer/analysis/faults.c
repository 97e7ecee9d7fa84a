#include "config.h"

#include "viewer/analysis/faults.h"

#include "collector/base/text.h"
#include "viewer/analysis/scan.h"

struct fault_scan {
	struct fault_summary *summary;
	size_t experiment;
	struct map positions; /* of the segments, plus one */
};

bool memory_kind_is_present(const struct session *session, const struct kind_spec *spec)
{
	vector_for_each (experiment, &session->experiments)
		vector_for_each (kind, &(*experiment)->kinds)
			if (text_equal(kind->name, spec->name))
				return true;
	return false;
}

bool memory_batch_is(const struct event_batch *batch, const struct kind_spec *spec)
{
	bool is_whole = batch->times && text_equal(batch->kind->name, spec->name);

	for (size_t i = 0; is_whole && i < spec->field_count; i++)
		is_whole = i < batch->kind->fields.count && batch->fields[i];
	return is_whole;
}

const char *memory_segment_name(const struct kind *kind, size_t index, uint64_t value)
{
	const char *name = map_get(&kind->fields.items[index].value_texts, value);

	return name ? name : artificial_names[ARTIFICIAL_UNKNOWN];
}

static struct faulted_segment *segment_of(struct fault_scan *scan, const struct event_batch *batch,
					  size_t row)
{
	const uint64_t key[] = { batch->fields[FAULT_FIELD_SEGMENT][row],
				 batch->fields[FAULT_FIELD_ACCESS][row],
				 !batch->fields[FAULT_FIELD_ADDRESS][row] };
	struct map_entry *position = map_insert(&scan->positions, hash_bytes(key, sizeof(key)));

	if (!position->value) {
		const struct faulted_segment segment = {
			.name = key[2] ? artificial_names[ARTIFICIAL_UNATTRIBUTED]
				       : memory_segment_name(batch->kind, FAULT_FIELD_SEGMENT,
							     key[0]),
			.access = (unsigned)key[1],
		};

		vector_push(&scan->summary->segments, segment);
		position->value = scan->summary->segments.count;
	}
	return &scan->summary->segments.items[position->value - 1];
}

static void take_batch(void *context, const struct event_batch *batch)
{
	struct fault_scan *scan = context;
	struct fault_summary *summary = scan->summary;

	if (!memory_batch_is(batch, &fault_kind))
		return;
	for (size_t row = 0; row < batch->rows; row++) {
		const uint64_t count = batch->fields[FAULT_FIELD_COUNT][row];
		const uint64_t address = batch->fields[FAULT_FIELD_ADDRESS][row];
		const bool is_major = batch->fields[FAULT_FIELD_TYPE][row] == FAULT_MAJOR;
		struct faulted_segment *segment = segment_of(scan, batch, row);
		uint64_t *const sums[] = {
			summary->totals,
			segment->values,
			stack_list_values(&summary->stacks, scan->experiment, batch->stacks[row]),
		};

		for (size_t i = 0; i < ARRAY_SIZE(sums); i++) {
			sums[i][FAULTS_ALL] += count;
			sums[i][FAULTS_MAJOR] += is_major ? count : 0;
		}
		summary->only_counted += address ? 0 : count;
		segment->lowest = segment->lowest ? MIN(segment->lowest, address) : address;
		segment->highest = MAX(segment->highest, address);
	}
}

static int compare_segments(const void *left, const void *right)
{
	const struct faulted_segment *a = left, *b = right;

	if (a->values[FAULTS_ALL] != b->values[FAULTS_ALL])
		return a->values[FAULTS_ALL] < b->values[FAULTS_ALL] ? 1 : -1;
	return text_equal(a->name, b->name) ? (int)(a->access - b->access)
					    : strcmp(a->name, b->name);
}

struct error *fault_summary_init(const struct session *session, struct fault_summary *ret)
{
	struct fault_scan scan = { .summary = ret };
	struct error *err = NULL;

	*ret = (struct fault_summary){ .stacks = stack_list_start(session, FAULT_VALUE_COUNT) };
	for (; scan.experiment < session->experiments.count && !err; scan.experiment++)
		err = scan_events(session, scan.experiment, EVENTS_EACH, take_batch, &scan);
	map_deinit(&scan.positions);
	vector_sort(&ret->segments, compare_segments);
	stack_list_sort(&ret->stacks, FAULTS_ALL);
	return err;
}

void fault_summary_deinit(struct fault_summary *summary)
{
	vector_deinit(&summary->segments);
	stack_list_deinit(&summary->stacks);
}
