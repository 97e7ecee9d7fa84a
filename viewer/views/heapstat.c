/* The peak, and the sizes and lifetimes of blocks, under the headings that Studio gives them. */
#include "config.h"

#include "viewer/views/heap.h"

static void add_count(struct table *table, const char *name, uint64_t count)
{
	table_add_field(table, name, cell_of_unit(UNIT_NUMBER, count));
}

static void add_buckets(struct table *table, enum unit unit, const uint64_t *counts)
{
	for (unsigned i = 0; i < BUCKET_COUNT; i++) {
		AUTO_FREE char *name = counts[i] ? bucket_name(unit, i) : NULL;

		if (name)
			add_count(table, table_text(table, "%s", name), counts[i]);
	}
}

static void sum_sizes(struct heap_sizes *sum, const struct heap_sizes *more)
{
	if (!more->total.count)
		return;
	for (size_t i = 0; i < BUCKET_COUNT; i++)
		sum->counts[i] += more->counts[i];
	sum->smallest = sum->total.count ? MIN(sum->smallest, more->smallest) : more->smallest;
	sum->largest = MAX(sum->largest, more->largest);
	sum->total.count += more->total.count;
	sum->total.bytes += more->total.bytes;
}

static void add_sizes(struct table *table, const struct heap_sizes *sizes, const char *noun,
		      const char *total)
{
	add_buckets(table, UNIT_BYTES, sizes->counts);
	add_count(table, table_text(table, "Smallest %s bytes", noun), sizes->smallest);
	add_count(table, table_text(table, "Largest %s bytes", noun), sizes->largest);
	add_count(table, total, sizes->total.count);
	add_count(table, "Total bytes", sizes->total.bytes);
}

static void add_peak(const struct model *model, size_t index, struct table *table)
{
	const struct experiment *experiment = model->session->experiments.items[index];
	const struct heap_summary *heap = &model->heaps[index];

	table_add_section(table, "Process With Highest Peak Memory Usage");
	add_count(table, "Heap size bytes", heap->peak.bytes);
	add_count(table, "Blocks", heap->peak.count);
	add_count(table, "Experiment Id", index + 1);
	add_count(table, "Process Id", experiment->run.pid);
	table_add_field(table, "Time of peak",
			cell_of_unit(UNIT_NANOSECONDS, heap_elapsed(experiment, heap->peak_time)));
	if (heap->mapped_peak)
		add_count(table, "Most bytes mapped, apart", heap->mapped_peak);
}

static struct error *read_statistics(struct model *model, const struct view_request *request,
				     struct table *table)
{
	struct heap_sizes made = { 0 }, leaked = { 0 };
	uint64_t lifetimes[BUCKET_COUNT] = { 0 }, frees = 0;
	size_t index = 0;
	struct error *err = heap_load_process(model, request, table, &index);

	if (err)
		return err;
	table->notes.count = 0; /* only the peak is of one process, and it says which */
	table->style = TABLE_FIELDS;
	for (size_t i = 0; i < model->session->experiments.count; i++) {
		sum_sizes(&made, &model->heaps[i].made);
		sum_sizes(&leaked, &model->heaps[i].leaked);
		for (size_t j = 0; j < BUCKET_COUNT; j++) {
			lifetimes[j] += model->heaps[i].lifetimes[j];
			frees += model->heaps[i].lifetimes[j];
		}
	}
	add_peak(model, index, table);
	table_add_section(table, "Memory Allocations Statistics");
	add_sizes(table, &made, "allocation", "Total allocations");
	table_add_section(table, "Memory Leaks Statistics");
	add_sizes(table, &leaked, "leaked", "Total leaked");
	table_add_section(table, "Lifetimes of Freed Blocks");
	add_buckets(table, UNIT_NANOSECONDS, lifetimes);
	add_count(table, "Total freed", frees);
	heap_add_notes(model, true, table);
	return NULL;
}

const struct view_ops heapstat_view = { .read = read_statistics };
