/* A function's sums by block or by line, for one run or several side by side. */
#include "config.h"

#include <inttypes.h>
#include <math.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/analysis/matching.h"
#include "viewer/analysis/noise.h"
#include "viewer/views/blocks.h"

static const struct column quantities[QUANTITY_COUNT] = {
	{ "executions", "Executions", "#", false },
	{ "cycles", "Time", "cycles", false },
	{ "cpi", "CPI", "", false },
	{ "stalls", "Stalls", "cycles", false },
	{ "static_stalls", "Static Stalls", "cycles", false },
	{ "dynamic_stalls", "Dynamic Stalls", "cycles", false },
};

struct part {
	uint64_t file; /* the hash of its name, or 0 for the function's own */
	int64_t place; /* the block, or the line's distance from the function's heading */
	const char *name;
	const struct row_frame *frame;
	struct timed_sum *sums; /* by side */
};

struct summer {
	const struct model *model;
	const study_list *studies;
	bool by_line;
	unsigned shown;
	VECTOR(struct part) parts; /* the first is <Total> */
	struct map indexes;
	struct table *table;
};

static void summer_deinit(struct summer *summer)
{
	vector_for_each (part, &summer->parts)
		free(part->sums);
	vector_deinit(&summer->parts);
	map_deinit(&summer->indexes);
}

static bool have_same_base(const char *a, const char *b)
{
	return a && b && text_equal(path_base(a), path_base(b));
}

/* The function of that name in the study's build. Namesakes go by source file, then by object. */
static struct error *find_counterpart(const struct study *study, function_id id, function_id *ret)
{
	const struct symbols *symbols = study->join.session->symbols;
	const struct function *wanted = symbols_function(symbols, id);
	unsigned best = 0, ties = 0;

	*ret = id;
	for (function_id other = 0; other < study->join.functions.count; other++) {
		const struct function *function = symbols_function(symbols, other);

		if (!study->join.functions.items[other].instructions ||
		    (other != id && (wanted->is_stripped || function->module == wanted->module ||
				     !text_equal(function->name, wanted->name))))
			continue;
		const unsigned rank = 1 + 4 * (other == id) +
				      2 * have_same_base(function->unit_name, wanted->unit_name) +
				      have_same_base(function->object_path, wanted->object_path);
		ties = rank > best ? 0 : ties + (rank == best);
		*ret = rank > best ? other : *ret;
		best = MAX(best, rank);
	}
	if (wanted->is_inlined || !wanted->module || (best && !ties))
		return NULL;
	return error_new(best ? "several functions are called %s in the counts for %s"
			      : "%s did not run in the counts for %s",
			 wanted->name, study->join.pairing.name);
}

static struct part part_of(const struct summer *summer, const struct timed_function *function,
			   uint32_t index)
{
	if (!summer->by_line)
		return (struct part){ .place = function->graph.instructions.items[index].block };
	const struct source_line source = timed_line(function, index, true);
	if (!source.file)
		return (struct part){ .file = UINT64_MAX };
	const char *file = path_base(source.file);
	const uint32_t heading = match_heading(summer->model->session->symbols, function->id, file);
	return (struct part){ heading ? 0 : hash_bytes(file, strlen(file)),
			      .place = (int64_t)source.line - heading };
}

/* The last side that has a part names it. */
static void name_part(const struct summer *summer, struct part *part,
		      const struct timed_function *function, uint32_t index)
{
	const struct source_line source = timed_line(function, index, true);
	const char *line = source.file ? table_text(summer->table, "line %" PRIu32 " in \"%s\"",
						    source.line, path_base(source.file))
				       : "no line";

	part->frame = timed_frame(function, index, summer->table);
	part->name = summer->by_line
			     ? line
			     : table_text(summer->table, "B%" PRId64 " at 0x%" PRIx64 ", %s",
					  part->place + 1, timed_address(function, index), line);
}

static void add_side(struct summer *summer, size_t side, const struct timed_function *function)
{
	for (uint32_t i = 0; i < function->graph.instructions.count; i++) {
		if (!function->graph.instructions.items[i].count)
			continue;
		struct part wanted = part_of(summer, function, i);
		const uint64_t key[] = { wanted.file, (uint64_t)wanted.place };
		struct map_entry *entry =
			map_insert(&summer->indexes, hash_bytes(key, sizeof(key)));

		if (!entry->value) {
			entry->value = summer->parts.count;
			wanted.sums = xcalloc(summer->studies->count, sizeof(*wanted.sums));
			vector_push(&summer->parts, wanted);
		}
		struct part *part = &summer->parts.items[entry->value];
		if (!part->sums[side].instructions)
			name_part(summer, part, function, i);
		timed_sum_add(&part->sums[side], function, i);
		timed_sum_add(&summer->parts.items[0].sums[side], function, i);
	}
}

static bool is_marked(enum block_quantity quantity, size_t side)
{
	return side && (quantity == QUANTITY_CYCLES || quantity == QUANTITY_CPI);
}

static void add_columns(const struct summer *summer, enum block_quantity quantity)
{
	const enum compare_mode mode = summer->model->compare;
	struct table *table = summer->table;

	for (size_t side = 0; side < summer->studies->count; side++) {
		struct column column = quantities[quantity];
		const char *suffix = !side		     ? ""
				     : mode == COMPARE_DELTA ? ":delta"
				     : mode == COMPARE_RATIO ? ":ratio"
							     : "";

		if (summer->studies->count > 1)
			column.key = table_text(table, "%s@%zu%s", column.key, side + 1, suffix);
		if (*suffix && (mode == COMPARE_RATIO || !*column.unit))
			column.unit = suffix + 1;
		vector_push(&table->columns, column);
		if (is_marked(quantity, side))
			stall_column(table,
				     table_text(table, "%s@%zu:mark", quantities[quantity].key,
						side + 1),
				     NULL, "*");
		while (summer->studies->count > 1 && table->sides.count < table->columns.count)
			vector_push(&table->sides,
				    table_text(table, "%s",
					       summer->studies->items[side].join.pairing.name));
	}
}

/* Not a number if it has none. */
static double value_of(const struct summer *summer, const struct part *part, size_t side,
		       enum block_quantity quantity)
{
	const struct timed_sum *sum = &part->sums[side];
	const double waits = sum->ideal - sum->issue;

	switch (quantity) {
	case QUANTITY_EXECUTIONS:
		return (double)sum->executions;
	case QUANTITY_CYCLES:
		return sum->spent.cycles;
	case QUANTITY_CPI:
		return timed_sum_cpi(sum, &summer->studies->items[side].join);
	case QUANTITY_STALLS:
		return waits + sum->stall;
	case QUANTITY_STATIC_STALLS:
		return waits;
	default:
		return sum->stall;
	}
}

static struct cell cell_of(enum compare_mode mode, enum block_quantity quantity, double value,
			   double base)
{
	if (isnan(value) || (mode > COMPARE_ON && isnan(base)))
		return (struct cell){ .type = CELL_BLANK };
	if (mode == COMPARE_RATIO && base <= 0)
		return value > 0 ? cell_of_text("new") : (struct cell){ .type = CELL_BLANK };
	if (mode == COMPARE_RATIO)
		return (struct cell){ CELL_RATIO, .real = value / base };
	if (quantity == QUANTITY_CPI)
		return (struct cell){ CELL_REAL,
				      .real = value - (mode == COMPARE_DELTA ? base : 0) };
	return mode == COMPARE_DELTA ? (struct cell){ CELL_CHANGE, .change = llround(value - base) }
				     : cell_of_cycles(value);
}

static struct sampled sampled_of(const struct summer *summer, const struct part *part, size_t side,
				 enum block_quantity quantity)
{
	const struct timed_sum *sum = &part->sums[side];
	const struct spent known =
		sum->spent.samples > 0 ? sum->spent : summer->studies->items[side].join.total;
	const double divisor = quantity == QUANTITY_CPI ? (double)sum->instructions : 1;

	return (struct sampled){ (uint64_t)round(sum->spent.samples),
				 known.samples * divisor > 0
					 ? known.cycles / known.samples / divisor
					 : 0 };
}

static struct cell *fill(const struct summer *summer, const struct part *part,
			 enum block_quantity quantity, struct cell *cells)
{
	for (size_t side = 0; side < summer->studies->count; side++) {
		const struct sampled base = sampled_of(summer, part, 0, quantity);
		const struct sampled own = sampled_of(summer, part, side, quantity);

		*cells++ = cell_of(side ? summer->model->compare : COMPARE_ON, quantity,
				   value_of(summer, part, side, quantity),
				   value_of(summer, part, 0, quantity));
		if (is_marked(quantity, side) && base.weight > 0 && own.weight > 0 &&
		    noise_cannot_explain(base, own))
			*cells = cell_of_text("*");
		cells += is_marked(quantity, side);
	}
	return cells;
}

static void add_row(const struct summer *summer, const struct part *part,
		    const struct block_request *request)
{
	const struct part *total = summer->parts.items;
	bool is_shown = part == total;

	for (size_t side = 0; side < summer->studies->count; side++)
		is_shown |= block_is_shown(&part->sums[side], &total->sums[side], request->cutoff);
	summer->table->omitted += !is_shown;
	if (!is_shown)
		return;
	struct cell *cells =
		table_add_row(summer->table, (struct row){ .name = part->name,
							   .function = request->function,
							   .frame = part->frame });
	for (enum block_quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++) {
		struct cell *first = cells;

		if (summer->shown >> quantity & 1)
			cells = fill(summer, part, quantity, cells);
		/* The executions of different blocks have no sum. */
		if (part == total && quantity == QUANTITY_EXECUTIONS)
			memset(first, 0, (size_t)(cells - first) * sizeof(*cells));
	}
}

static int compare_parts(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	return COMPARE(a->file, b->file) ?: COMPARE(a->place, b->place);
}

static unsigned usual_quantities(const study_list *studies, enum stall_layout layout)
{
	const unsigned few = 1 << QUANTITY_EXECUTIONS | 1 << QUANTITY_CPI;

	if (layout == LAYOUT_FIELDS)
		return (1 << QUANTITY_COUNT) - 1;
	if (studies->count > 1)
		return layout == LAYOUT_NARROW ? few : few | 1 << QUANTITY_CYCLES;
	return few | 1 << QUANTITY_CYCLES | 1 << QUANTITY_DYNAMIC_STALLS;
}

struct error *blocks_sum(const struct model *model, study_list *studies,
			 const struct block_request *request, struct table *table)
{
	AUTO_DEINIT(summer_deinit)
	struct summer summer = { model, studies, request->by_line,
				 request->quantities ?: usual_quantities(studies, request->layout),
				 .table = table };
	AUTO_FREE function_id *ids = xcalloc(studies->count, sizeof(*ids));
	struct error *err = NULL;

	table_deinit(table);
	for (size_t side = 0; !err && side < studies->count; side++) {
		err = find_counterpart(&studies->items[side], request->function, &ids[side]);
		summer.by_line |= ids[side] != ids[0];
	}
	vector_push(&summer.parts,
		    (struct part){ .name = "<Total>",
				   .sums = xcalloc(studies->count, sizeof(struct timed_sum)) });
	for (size_t side = 0; !err && side < studies->count; side++) {
		AUTO_DEINIT(timed_function_deinit) struct timed_function function = { 0 };

		if (!(err = blocks_load(&studies->items[side], ids[side], &function)))
			add_side(&summer, side, &function);
	}
	if (err)
		return err;
	qsort(summer.parts.items + 1, summer.parts.count - 1, sizeof(struct part), compare_parts);
	table->title =
		table_text(table, "%s of %s%s", summer.by_line ? "Lines" : "Blocks",
			   symbols_function(model->session->symbols, request->function)->name,
			   summer.by_line && !request->by_line ? ", as the builds differ" : "");
	for (enum block_quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++)
		if (summer.shown >> quantity & 1)
			add_columns(&summer, quantity);
	vector_for_each (part, &summer.parts)
		add_row(&summer, part, request);
	studies_add_notes(studies, false, table);
	return NULL;
}
