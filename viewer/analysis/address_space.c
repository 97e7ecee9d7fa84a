#include "config.h"

#include "viewer/analysis/address_space.h"

#include "collector/base/text.h"
#include "viewer/analysis/filter/criteria.h"

struct history_reader {
	space_history *history;
	struct map positions; /* by time, plus one */
};

static struct space_look *look_at(struct history_reader *reader, uint64_t time)
{
	struct map_entry *position = map_insert(&reader->positions, MIN(time, MAP_NO_KEY - 1));

	if (!position->value) {
		vector_push(reader->history, (struct space_look){ .time = time });
		position->value = reader->history->count;
	}
	return &reader->history->items[position->value - 1];
}

static void take_segment(struct space_look *look, const struct event_batch *batch, size_t row)
{
	const uint64_t *const *fields = batch->fields;
	const uint64_t start = fields[SEGMENT_FIELD_START][row];
	const uint64_t size = MIN(fields[SEGMENT_FIELD_SIZE][row], UINT64_MAX - start);
	const struct seen_segment segment = {
		.name = memory_segment_name(batch->kind, SEGMENT_FIELD_NAME,
					    fields[SEGMENT_FIELD_NAME][row]),
		.access = (unsigned)fields[SEGMENT_FIELD_ACCESS][row],
		.flags = (unsigned)fields[SEGMENT_FIELD_FLAGS][row],
		.start = start,
		.size = size,
		.resident = fields[SEGMENT_FIELD_RESIDENT][row],
		.referenced = fields[SEGMENT_FIELD_REFERENCED][row],
		.modified = fields[SEGMENT_FIELD_MODIFIED][row],
		.swapped = fields[SEGMENT_FIELD_SWAPPED][row],
		.scanned = MIN(fields[SEGMENT_FIELD_SCANNED][row], size),
	};

	look->point = fields[SEGMENT_FIELD_POINT][row];
	vector_push(&look->segments, segment);
}

static void take_run(struct space_look *look, const struct event_batch *batch, size_t row)
{
	const uint64_t *const *fields = batch->fields;

	vector_push(&look->runs,
		    (struct seen_run){ fields[RUN_FIELD_START][row], fields[RUN_FIELD_SIZE][row],
				       fields[RUN_FIELD_RESIDENT][row],
				       fields[RUN_FIELD_MODIFIED][row],
				       fields[RUN_FIELD_SWAPPED][row] });
}

static void take_batch(void *reader, const struct event_batch *batch)
{
	const bool is_segments = memory_batch_is(batch, &segment_kind);

	if (!is_segments && !memory_batch_is(batch, &page_run_kind))
		return;
	for (size_t row = 0; row < batch->rows; row++)
		(is_segments ? take_segment : take_run)(look_at(reader, batch->times[row]), batch,
							row);
}

static int compare_looks(const void *left, const void *right)
{
	const struct space_look *a = left, *b = right;

	return (a->time > b->time) - (a->time < b->time);
}

static int64_t less(int64_t value, uint64_t amount)
{
	return (int64_t)((uint64_t)value - amount);
}

/* Each segment of @before counts against one of @after, so that the growths add up. */
static void measure_growth(struct space_look *before, struct space_look *after)
{
	struct seen_segment *first = after->segments.items;
	const struct seen_segment *end = first + after->segments.count;

	vector_for_each (segment, &after->segments) {
		segment->size_growth = (int64_t)segment->size;
		segment->resident_growth = (int64_t)segment->resident;
	}
	vector_for_each (old, &before->segments) {
		struct seen_segment *heir = NULL;

		while (first < end && first->start + first->size <= old->start)
			first++;
		for (struct seen_segment *next = first;
		     next < end && next->start < old->start + old->size; next++)
			if (text_equal(next->name, old->name) && (!heir || next->size > heir->size))
				heir = next;
		old->is_gone = !heir;
		if (!heir)
			continue;
		heir->size_growth = less(heir->size_growth, old->size);
		heir->resident_growth = less(heir->resident_growth, old->resident);
	}
}

static void look_deinit(struct space_look *look)
{
	vector_deinit(&look->segments);
	vector_deinit(&look->runs);
}

struct error *space_history_init(const struct session *session, size_t experiment,
				 space_history *ret)
{
	const interval_set *samples = session->criteria->lists[SELECT_SAMPLES].sets;
	struct history_reader reader = { .history = ret };
	size_t kept = 0;

	*ret = (space_history){ 0 };
	if (session->criteria->is_left_out[experiment])
		return NULL;

	struct error *err = events_read(session->experiments.items[experiment], EVENTS_EACH,
					take_batch, &reader);
	map_deinit(&reader.positions);
	vector_sort(ret, compare_looks);
	vector_for_each (look, ret) {
		if (!look->segments.count ||
		    (samples && samples[experiment].count &&
		     !intervals_contain(&samples[experiment], (int64_t)look->point))) {
			look_deinit(look);
			continue;
		}
		if (kept)
			measure_growth(&ret->items[kept - 1], look);
		ret->items[kept++] = *look;
	}
	ret->count = kept;
	return err;
}

void space_history_deinit(space_history *history)
{
	vector_for_each (look, history)
		look_deinit(look);
	vector_deinit(history);
}

struct cell_range {
	uint64_t start, cell_size;
	struct page_cell *cells;
	size_t count;
};

/* Share @amount, which lies evenly in @size bytes from @start, among the cells' field at @offset.
 */
static void spread(const struct cell_range *range, size_t offset, uint64_t start, uint64_t size,
		   uint64_t amount)
{
	const uint64_t end = start + size;

	for (size_t i = (MAX(start, range->start) - range->start) / range->cell_size;
	     amount && size && i < range->count; i++) {
		const uint64_t low = range->start + i * range->cell_size;
		const uint64_t from = MAX(low, start), to = MIN(low + range->cell_size, end);

		if (from >= to)
			return;
		*(uint64_t *)((char *)&range->cells[i] + offset) +=
			(uint64_t)(((unsigned __int128)amount * (to - from) + size - 1) / size);
	}
}

void space_look_cells(const struct space_look *look, uint64_t start, uint64_t cell_size,
		      struct page_cell *cells, size_t count)
{
	const struct cell_range range = { start, cell_size, cells, count };

	memset(cells, 0, count * sizeof(*cells));
	vector_for_each (segment, &look->segments) {
		const uint64_t unknown = segment->size - segment->scanned;

		spread(&range, offsetof(struct page_cell, mapped), segment->start, segment->size,
		       segment->size);
		spread(&range, offsetof(struct page_cell, unknown),
		       segment->start + segment->scanned, unknown, unknown);
	}
	vector_for_each (run, &look->runs) {
		spread(&range, offsetof(struct page_cell, resident), run->start, run->size,
		       run->resident);
		spread(&range, offsetof(struct page_cell, modified), run->start, run->size,
		       run->modified);
		spread(&range, offsetof(struct page_cell, swapped), run->start, run->size,
		       run->swapped);
	}
}
