/* Metrics by cache line, page, or another function of the data address. */
#include "config.h"

#include <inttypes.h>

#include "viewer/analysis/filter/program.h"
#include "viewer/views/data/columns.h"

enum {
	MAX_UNITS = 1000000
};

struct unit_of_memory {
	int64_t key;
	size_t experiment; /* from 1; 0 if it is not one process's */
	uint64_t threads;
	const struct data_object *object; /* the first that was met there */
	bool has_others;
};

struct tally {
	struct data_columns columns;
	struct data_sums units;
	struct map threads_seen;
	bool is_physical, is_by_process, is_full;
};

static void take_row(void *context, const struct data_row *row)
{
	struct tally *tally = context;
	const bool is_known = row->key != UNKNOWN_VALUE &&
			      (tally->is_physical ? row->event.physical : row->event.address);
	const uint64_t identity[] = {
		(uint64_t)(is_known ? row->key : UNKNOWN_VALUE),
		is_known && tally->is_by_process ? row->event.experiment + 1 : 0,
		row->event.experiment,
		row->thread,
	};
	const uint64_t key = hash_bytes(identity, 2 * sizeof(*identity));

	tally->is_full |= tally->units.list.count > MAX_UNITS;
	if (tally->is_full || !data_columns_count(&tally->columns, row->values))
		return;
	struct data_sum *sum = data_sums_add(&tally->units, key, NULL, row->values);
	struct unit_of_memory *unit = (struct unit_of_memory *)sum->subject;
	if (!unit) {
		sum->subject = unit = NEW(struct unit_of_memory);
		*unit = (struct unit_of_memory){ (int64_t)identity[0], identity[1],
						 .object = row->place->object };
	}
	unit->has_others |= unit->object != row->place->object;
	unit->threads +=
		row->thread &&
		!map_insert(&tally->threads_seen, hash_bytes(identity, sizeof(identity)))->value++;
}

static int by_key(const void *left, const void *right)
{
	const struct unit_of_memory *a = left, *b = right;

	return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->experiment, b->experiment);
}

static const char *name_of(const struct memory_type *type, const struct unit_of_memory *unit,
			   struct table *table)
{
	if (unit->key == UNKNOWN_VALUE)
		return artificial_names[ARTIFICIAL_UNKNOWN];
	AUTO_FREE char *process =
		unit->experiment ? xasprintf(", Process %zu", unit->experiment) : NULL;
	AUTO_FREE char *value = type->is_built_in ? xasprintf("0x%" PRIx64, (uint64_t)unit->key)
						  : xasprintf("%s %" PRId64, type->name, unit->key);
	return table_text(table, "%s%s (%s%s)", value, process ?: "", unit->object->name,
			  unit->has_others ? ", and more" : "");
}

static const char *filter_of(const struct tally *tally, const struct memory_type *type,
			     const struct unit_of_memory *unit, struct table *table)
{
	AUTO_FREE char *process =
		unit->experiment ? xasprintf(" && EXPID == %zu", unit->experiment) : NULL;
	/* An event without an address has a value too, which may be any. */
	const char *known = type->is_built_in && unit->key ? ""
			    : tally->is_physical	   ? " && PADDR > 0"
							   : " && VADDR >= 256";

	return unit->key == UNKNOWN_VALUE ? NULL
					  : table_text(table, "%s == 0x%" PRIx64 "%s%s", type->name,
						       (uint64_t)unit->key, known, process ?: "");
}

static void add_rows(struct tally *tally, const struct memory_type *type,
		     const struct view_request *request, struct table *table, text_list *filters)
{
	data_columns_sort(&tally->columns, &tally->units, by_key);
	data_columns_add(&tally->columns, table_text(table, "Memory objects %s", type->name),
			 table);
	vector_push(&table->columns, (struct column){ "threads", "Threads", "#", false });
	data_columns_row(&tally->columns, table, (struct row){ .name = "<Total>" },
			 tally->columns.totals);
	data_filter_add(filters, table, NULL);

	const size_t shown = view_limit(request, tally->units.list.count + 1, table);
	for (size_t i = 0; i + 1 < shown; i++) {
		const struct data_sum *sum = tally->units.list.items[i];
		const struct unit_of_memory *unit = sum->subject;
		struct cell *cells = data_columns_row(
			&tally->columns, table, (struct row){ .name = name_of(type, unit, table) },
			sum->values);

		if (unit->key != UNKNOWN_VALUE)
			*cells = cell_of_unit(UNIT_NUMBER, unit->threads);
		if (filters)
			vector_push(filters, filter_of(tally, type, unit, table));
	}
}

struct error *memory_objects_fill(const struct model *model, const struct memory_type *type,
				  const struct view_request *request, struct table *table,
				  text_list *filters)
{
	const struct session *session = model->session;
	struct tally tally = { data_columns_of(model), .units.width = session->metrics.count,
			       .is_physical = memory_type_is_physical(session, type) };

	/* One virtual address means different memory in different processes. */
	tally.is_by_process = !tally.is_physical && session->experiments.count > 1;
	struct error *err = data_scan(session, type->expression, take_row, &tally);
	if (!err && tally.is_full)
		err = error_new(
			"%s has more than the limit of %d values; set a filter, or choose larger units",
			type->name, MAX_UNITS);
	if (!err)
		add_rows(&tally, type, request, table, filters);
	vector_for_each (sum, &tally.units.list)
		free((void *)(*sum)->subject);
	data_sums_deinit(&tally.units);
	map_deinit(&tally.threads_seen);
	data_columns_deinit(&tally.columns);
	return err;
}
