/* The heap reports that list the stacks which allocated. */
#include "config.h"

#include <inttypes.h>
#include <stddef.h>

#include "collector/base/clock.h"
#include "viewer/views/heap.h"

#define OF(class) (1U << (class))
#define OF_BLOCKS (OF(HEAP_OF_PROGRAM) | OF(HEAP_OF_RUNTIME))
#define AT(member) offsetof(struct heap_site, member)

enum {
	MOST_VALUES = 6
};

struct value {
	const char *key, *heading; /* NULL for one that is not shown as it is */
	enum unit unit;
	size_t offset;	  /* in a site */
	unsigned classes; /* of the sites that add to it */
};

/* Stacks whose first value is 0 are left out. */
struct report {
	const char *noun;
	size_t sort, count;
	struct value values[MOST_VALUES];
};

#define AMOUNT(member, classes, count_key, count_heading, bytes_key, bytes_heading) \
	{ count_key, count_heading, UNIT_NUMBER, AT(member) + offsetof(struct heap_amount, count), \
	  classes }, \
	{ \
		bytes_key, bytes_heading, UNIT_BYTES, \
			AT(member) + offsetof(struct heap_amount, bytes), classes \
	}
#define INSTANCES(member, classes, bytes_heading) \
	AMOUNT(member, classes, "instances", "Instances", "bytes", bytes_heading)

static uint64_t value_at(const struct heap_site *site, const struct value *value)
{
	uint64_t number = 0;

	if (value->classes & OF(site->class))
		memcpy(&number, (const char *)site + value->offset, sizeof(number));
	return number;
}

static void add_sites(const struct model *model, const struct report *report, size_t index,
		      struct stack_list *list)
{
	vector_for_each (site, &model->heaps[index].sites) {
		if (!value_at(site, &report->values[0]))
			continue;
		uint64_t *sums = stack_list_values(list, index, site->stack);
		for (size_t i = 0; i < report->count; i++)
			sums[i] += value_at(site, &report->values[i]);
	}
}

/* With an @experiment of 0, all of them. */
static struct stack_list gather(const struct model *model, const struct report *report,
				size_t experiment, struct table *table)
{
	struct stack_list list = stack_list_start(model->session, report->count);

	placer_merge_lines(list.placer);
	for (size_t i = 0; i < model->session->experiments.count; i++)
		if (!experiment || experiment == i + 1)
			add_sites(model, report, i, &list);
	stack_list_sort(&list, report->sort);
	for (const struct value *value = report->values; value < report->values + report->count;
	     value++)
		if (value->key)
			stack_rows_add_column(table, value->key, value->heading, value->unit);
	return list;
}

static struct error *list_stacks(struct model *model, const struct view_request *request,
				 const struct report *report, struct table *table)
{
	struct error *err = heap_load(model);

	if (err)
		return err;
	AUTO_DEINIT(stack_list_deinit) struct stack_list list = gather(model, report, 0, table);
	table->title = table_text(table,
				  "Summary Results: Distinct %ss = %zu, Total Instances = %" PRIu64
				  ", Total %s = %" PRIu64,
				  report->noun, list.entries.count, stack_list_total(&list, 0),
				  report->values[1].heading, stack_list_total(&list, 1));
	stack_rows_add_list(table, &list, report->noun, request);
	heap_add_notes(model,
		       report->values[0].offset == AT(live.count) &&
			       report->values[0].classes == OF(HEAP_OF_PROGRAM),
		       table);
	return NULL;
}

#define DEFINE_SORTED_LIST(name, noun, sort, count, ...) \
	static struct error *read_##name(struct model *model, const struct view_request *request, \
					 struct table *table) \
	{ \
		static const struct report report = { noun, sort, count, { __VA_ARGS__ } }; \
		return list_stacks(model, request, &report, table); \
	} \
	const struct view_ops name##_view = { .read = read_##name }
#define DEFINE_LIST(name, noun, ...) DEFINE_SORTED_LIST(name, noun, 1, __VA_ARGS__)

DEFINE_LIST(allocs, "Allocation", 2, INSTANCES(made, OF_BLOCKS, "Bytes Allocated"));
DEFINE_LIST(leaks, "Leak", 2, INSTANCES(live, OF(HEAP_OF_PROGRAM), "Bytes Leaked"));
DEFINE_SORTED_LIST(allocs_by_count, "Allocation", 0, 2,
		   INSTANCES(made, OF_BLOCKS, "Bytes Allocated"));
DEFINE_SORTED_LIST(leaks_by_count, "Leak", 0, 2,
		   INSTANCES(live, OF(HEAP_OF_PROGRAM), "Bytes Leaked"));
DEFINE_LIST(heapruntime, "Runtime Block", 2, INSTANCES(live, OF(HEAP_OF_RUNTIME), "Bytes Kept"));
DEFINE_LIST(heapunknown, "Possible Leak", 2, INSTANCES(unknown, OF_BLOCKS, "Bytes"));
DEFINE_LIST(mmaps, "Mapping", 4, INSTANCES(made, OF(HEAP_OF_MAPPINGS), "Bytes Mapped"),
	    AMOUNT(live, OF(HEAP_OF_MAPPINGS), "left", "Still Mapped", "left_bytes",
		   "Bytes Still Mapped"));

static struct error *read_heap(struct model *model, const struct view_request *request,
			       struct table *table)
{
	static const struct report report = {
		"Stack",
		1,
		4,
		{ INSTANCES(made, OF_BLOCKS, "Bytes Allocated"),
		  AMOUNT(live, OF(HEAP_OF_PROGRAM), "leaks", "Instances", "leaked_bytes",
			 "Bytes Leaked") },
	};
	struct error *err = heap_load(model);

	if (err)
		return err;
	AUTO_DEINIT(stack_list_deinit) struct stack_list list = gather(model, &report, 0, table);
	struct cell *cells = stack_rows_add_entry(table, list.placer, ROOT_NODE, "<Total>");
	for (size_t i = 0; i < report.count; i++)
		cells[i] = cell_of_unit(report.values[i].unit, stack_list_total(&list, i));
	table->cells_per_line = 2;
	/* <Total> counts as an entry. */
	if (request->limit == 1)
		table->omitted = list.entries.count;
	else
		stack_rows_add_list(
			table, &list, report.noun,
			&(struct view_request){ .limit = request->limit ? request->limit - 1 : 0 });
	heap_add_notes(model, true, table);
	return NULL;
}

static struct cell share_of(uint64_t part, uint64_t whole)
{
	return (struct cell){ .type = CELL_PERCENT,
			      .real = whole ? 100 * (double)part / (double)whole : 0 };
}

/* The values of the entry at @row's place in the list, or NULL if the row is no entry. */
static const uint64_t *next_values(const struct table *table, size_t row,
				   const struct stack_list *list, size_t *entry)
{
	return table->rows.items[row].role == ROW_ENTRY ? list->entries.items[(*entry)++].values
							: NULL;
}

static struct error *read_peak(struct model *model, const struct view_request *request,
			       struct table *table)
{
	static const struct report report = {
		"Holder", 1, 2, { INSTANCES(at_peak, OF_BLOCKS, "Bytes Held") }
	};
	size_t index = 0;
	struct error *err = heap_load_process(model, request, table, &index);

	if (err)
		return err;
	const struct heap_summary *heap = &model->heaps[index];
	AUTO_DEINIT(stack_list_deinit)
	struct stack_list list = gather(model, &report, index + 1, table);

	vector_push(&table->columns, (struct column){ "percent", NULL, "%", false });
	table->title = table_text(
		table, "Peak of the heap: %" PRIu64 " bytes in %" PRIu64 " block%s, at %.6f s",
		heap->peak.bytes, heap->peak.count, heap->peak.count == 1 ? "" : "s",
		seconds_from_ns(
			heap_elapsed(model->session->experiments.items[index], heap->peak_time)));
	stack_rows_add_list(table, &list, report.noun, request);
	for (size_t row = 0, entry = 0; row < table->rows.count; row++) {
		const uint64_t *values = next_values(table, row, &list, &entry);

		if (values)
			table->cells.items[(row + 1) * table->columns.count - 1] =
				share_of(values[1], heap->peak.bytes);
	}
	heap_add_notes(model, false, table);
	return NULL;
}

enum short_value {
	SHORT_COUNT,
	SHORT_BYTES,
	SHORT_TEMPORARY,
	SHORT_MADE,
	SHORT_LIFETIMES,
	SHORT_FREED,
};

static struct error *read_short(struct model *model, const struct view_request *request,
				struct table *table)
{
	static const struct report report = {
		"Short-lived",
		SHORT_COUNT,
		SHORT_FREED + 1,
		{ INSTANCES(short_lived, OF_BLOCKS, "Bytes"),
		  { "temporary", "Temporary", UNIT_NUMBER, AT(temporary), OF_BLOCKS },
		  { "allocations", "All Allocations", UNIT_NUMBER, AT(made.count), OF_BLOCKS },
		  { "lifetime_ns", "Mean Lifetime in ns", UNIT_NUMBER, AT(lifetimes), OF_BLOCKS },
		  { NULL, NULL, UNIT_NUMBER, AT(freed), OF_BLOCKS } },
	};
	uint64_t made = 0, temporary = 0;
	struct error *err = heap_load(model);

	if (err)
		return err;
	AUTO_DEINIT(stack_list_deinit) struct stack_list list = gather(model, &report, 0, table);
	vector_for_each (entry, &list.entries)
		entry->values[SHORT_LIFETIMES] /= entry->values[SHORT_FREED];
	for (size_t i = 0; i < model->session->experiments.count; i++) {
		made += model->heaps[i].made.total.count;
		vector_for_each (site, &model->heaps[i].sites)
			temporary += site->temporary;
	}
	const uint64_t total = stack_list_total(&list, SHORT_COUNT);
	table->title = table_text(
		table, "Freed within 1 ms: %" PRIu64 " of %" PRIu64 " allocations (%.2f%%)", total,
		made, share_of(total, made).real);
	stack_rows_add_list(table, &list, report.noun, request);
	vector_push(&table->notes,
		    table_text(table,
			       "Temporary blocks, freed before their thread's next allocation: "
			       "%" PRIu64 ".",
			       temporary));
	heap_add_notes(model, false, table);
	return NULL;
}

const struct view_ops heap_view = { .read = read_heap };
const struct view_ops heappeak_view = { .read = read_peak };
const struct view_ops heapshort_view = { .read = read_short };
