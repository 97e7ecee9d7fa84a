/* The heap's size over time, and its map by address. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "viewer/views/heap.h"

enum {
	USUAL_ROWS = 40,
	SIZE_BAR = 30,
	MAP_BAR = 10,
	SMALLEST_SPAN_BITS = 12,
};

static void add_column(struct table *table, const char *key, const char *heading)
{
	table->style = TABLE_LIST;
	vector_push(&table->columns, (struct column){ key, heading, "", false });
}

/* How many slices make a row: 1, 2 or 5 times a power of ten, and a millisecond at least. */
static size_t slices_per_row(const struct heap_summary *heap, size_t rows)
{
	size_t count = 1;

	for (unsigned step = 0;
	     count * rows < heap->slices.count || count * heap->slice_ns < NS_PER_MS; step++)
		count = step % 3 == 1 ? count / 2 * 5 : count * 2;
	return count;
}

struct heap_slice heap_slices_join(const struct heap_summary *heap, size_t first, size_t end)
{
	struct heap_slice sum = { .last = heap->slices.items[end - 1].last };

	for (const struct heap_slice *slice = &heap->slices.items[first];
	     slice < &heap->slices.items[end]; slice++) {
		sum.highest = MAX(sum.highest, slice->highest);
		sum.made.count += slice->made.count;
		sum.made.bytes += slice->made.bytes;
		sum.frees += slice->frees;
	}
	return sum;
}

static void add_size_row(const struct heap_summary *heap, size_t first, size_t end,
			 struct table *table)
{
	const struct heap_slice sum = heap_slices_join(heap, first, end);
	struct cell *cells = table_add_row(table, (struct row){ .name = "" });
	*cells++ = cell_of_unit(UNIT_NANOSECONDS, first * heap->slice_ns);
	*cells++ = cell_of_unit(UNIT_BYTES, sum.highest);
	*cells++ = cell_of_unit(UNIT_BYTES, sum.last);
	*cells++ = cell_of_unit(UNIT_NUMBER, sum.made.count);
	*cells++ = cell_of_unit(UNIT_BYTES, sum.made.bytes);
	*cells++ = cell_of_unit(UNIT_NUMBER, sum.frees);
	*cells = cell_of_text(heap_bar(table, sum.highest, heap->peak.bytes, SIZE_BAR));
}

static struct error *read_size(struct model *model, const struct view_request *request,
			       struct table *table)
{
	size_t index = 0;
	struct error *err = heap_load_process(model, request, table, &index);

	if (err)
		return err;
	const struct heap_summary *heap = &model->heaps[index];
	const size_t count = heap->slices.count;
	const size_t step = slices_per_row(heap, MIN(request->limit ?: USUAL_ROWS, count));

	table->title = table_text(table, "Bytes in the heap, every %g s; the peak is %" PRIu64,
				  seconds_from_ns(step * heap->slice_ns), heap->peak.bytes);
	add_column(table, "time", "From");
	add_column(table, "highest", "Highest");
	add_column(table, "last", "At End");
	add_column(table, "allocations", "Allocations");
	add_column(table, "bytes", "Allocated");
	add_column(table, "frees", "Frees");
	add_column(table, "chart", "Chart");
	for (size_t first = 0; first < count; first += step)
		add_size_row(heap, first, MIN(first + step, count), table);
	heap_add_notes(model, false, table);
	return NULL;
}

const struct view_ops heapsize_view = { .read = read_size };

/* Join the areas that start in the same 2^@bits bytes. */
static void coarsen(heap_area_list *areas, unsigned bits)
{
	size_t kept = 0;

	vector_for_each (area, areas) {
		if (kept && areas->items[kept - 1].start >> bits == area->start >> bits)
			heap_area_join(&areas->items[kept - 1], area);
		else
			areas->items[kept++] = *area;
	}
	areas->count = kept;
}

static void add_area(const struct heap_area *area, struct placer *placer, size_t index,
		     struct table *table)
{
	const node_id leaf = placer_node(placer, index, area->largest_stack);
	const node_id caller = placer_profile(placer)->nodes.items[leaf].parent;
	const node_id id = stack_program_node(placer_profile(placer), caller ?: leaf);
	const struct node *node = &placer_profile(placer)->nodes.items[id];
	const char *name = stack_frame_name(table, placer, id);
	const uint64_t span = area->end - area->start;
	struct cell *cells = table_add_row(table, (struct row){ .name = name,
								.function = node->function,
								.location = node->location });

	*cells++ = cell_of_text(table_text(table, "0x%012" PRIx64, area->start));
	*cells++ = cell_of_unit(UNIT_BYTES, span);
	*cells++ = cell_of_unit(UNIT_NUMBER, area->live.count);
	*cells++ = cell_of_unit(UNIT_BYTES, area->live.bytes);
	*cells++ = cell_of_unit(UNIT_BYTES, area->leaked);
	*cells++ = cell_of_text(heap_bar(table, area->live.bytes, span, MAP_BAR));
	*cells = cell_of_text(name);
}

static void fill_map(const struct model *model, size_t index, heap_area_list *areas, size_t rows,
		     struct table *table)
{
	struct placer *placer = placer_create(model->session);

	for (unsigned bits = SMALLEST_SPAN_BITS; areas->count > rows && bits < 64; bits++)
		coarsen(areas, bits);
	add_column(table, "address", "Address");
	add_column(table, "span", "Span");
	add_column(table, "blocks", "Blocks");
	add_column(table, "bytes", "Bytes");
	add_column(table, "leaked_bytes", "Leaked");
	add_column(table, "chart", "In Use");
	add_column(table, "name", "Largest Block From");
	vector_for_each (area, areas)
		add_area(area, placer, index, table);
	placer_destroy(placer);
}

struct heap_moment heap_moment_of(const struct model *model, size_t index,
				  enum heap_map_moment moment, uint64_t time)
{
	struct heap_moment when = { UINT64_MAX, UINT64_MAX };

	if (moment == MAP_AT_PEAK)
		when.events = model->heaps[index].peak_event;
	if (moment == MAP_AT_TIME)
		when.time = model->session->experiments.items[index]->run.start_time + time;
	return when;
}

char *heap_moment_name(enum heap_map_moment moment, uint64_t time)
{
	if (moment == MAP_AT_TIME)
		return xasprintf("%g s", seconds_from_ns(time));
	return xstrdup(moment == MAP_AT_PEAK ? "its peak" : "the end");
}

struct error *heap_map_build(struct model *model, const struct view_request *request,
			     enum heap_map_moment moment, uint64_t time, struct table *table)
{
	struct heap_area all = { 0 };
	heap_area_list areas = { 0 };
	size_t index = 0;
	struct error *err = heap_load_process(model, request, table, &index);

	if (err)
		return err;
	err = heap_areas_at(model->session, index, heap_moment_of(model, index, moment, time),
			    &areas);
	if (!err)
		fill_map(model, index, &areas, request->limit ?: USUAL_ROWS, table);
	vector_for_each (area, &areas)
		heap_area_join(&all, area);
	vector_deinit(&areas);

	AUTO_FREE char *when = heap_moment_name(moment, time);
	table->title =
		table_text(table, "The heap at %s: %" PRIu64 " bytes in %" PRIu64 " block%s", when,
			   all.live.bytes, all.live.count, all.live.count == 1 ? "" : "s");
	heap_add_notes(model, false, table);
	return err;
}
