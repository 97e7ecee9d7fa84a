#include "config.h"

#include "viewer/views/compared.h"

#include "collector/base/text.h"
#include "viewer/analysis/counts.h"
#include "viewer/views/measures.h"

#define NOISE_NOTE \
	"\n* marks a change from the base that sampling noise cannot explain " \
	"(binomial test, p < 0.001).\n"

bool compare_is_active(const struct model *model)
{
	return model->compare != COMPARE_OFF && comparison_has_sides(model->session);
}

struct error *compare_load(struct model *model, bool by_location, struct comparison **ret)
{
	model_unload(model);
	return comparison_create(model->session, by_location, ret);
}

/* Turn the column of a side's value into that of its change. Returns the suffix of its key. */
static const char *make_relative(enum compare_mode mode, struct column *column)
{
	if (mode == COMPARE_RATIO)
		column->unit = "ratio";
	return mode == COMPARE_RATIO ? ":ratio" : mode == COMPARE_DELTA ? ":delta" : "";
}

static void add_side(const struct model *model, struct measure measure, size_t side,
		     struct table *table)
{
	const size_t first = table->columns.count;

	measures_add_columns(model, &(measure_list){ &measure, 1, 1 }, table);
	if (first == table->columns.count)
		return;
	for (size_t i = first; i < table->columns.count; i++) {
		struct column *column = &table->columns.items[i];
		const bool is_change = side && i == first && measure.shows_value;

		column->key = table_text(table, "%s@%zu%s", column->key, side + 1,
					 is_change ? make_relative(model->compare, column) : "");
	}
	if (!side)
		return;
	const char *key = table_text(table, "%c.%s@%zu:mark", flavor_letter(measure.flavor),
				     model->session->metrics.items[measure.metric].name, side + 1);
	vector_push(&table->columns, (struct column){ .key = key, .unit = "*" });
}

void compared_add_columns(const struct model *model, const struct comparison *comparison,
			  struct table *table)
{
	vector_extend(&table->sides, table->columns.count);
	vector_for_each (measure, &model->measures) {
		for (size_t side = 0; side < comparison->sides.count; side++) {
			const char *name =
				table_text(table, "%s", comparison->sides.items[side].name);

			add_side(model, *measure, side, table);
			while (table->sides.count < table->columns.count)
				vector_push(&table->sides, name);
		}
	}
}

static struct cell relative_ratio(enum compare_mode mode, struct cell own, struct cell base)
{
	if (own.type == CELL_BLANK || base.type == CELL_BLANK)
		return (struct cell){ .type = CELL_BLANK };
	return mode == COMPARE_DELTA ? (struct cell){ CELL_REAL, .real = own.real - base.real }
				     : (struct cell){ CELL_RATIO, .real = own.real / base.real };
}

static struct cell relative_cell(enum compare_mode mode, struct cell own, struct cell other)
{
	const uint64_t base = other.number;

	if (own.type == CELL_REAL || own.type == CELL_BLANK)
		return relative_ratio(mode, own, other);
	if (mode == COMPARE_DELTA)
		return (struct cell){ .type = own.type == CELL_TIME ? CELL_TIME_CHANGE
								    : CELL_CHANGE,
				      .change = (int64_t)(own.number - base) };
	if (base)
		return (struct cell){ .type = CELL_RATIO,
				      .real = (double)own.number / (double)base };
	return own.number ? cell_of_text("new") : (struct cell){ .type = CELL_BLANK };
}

static void fill_side(const struct model *model, const struct comparison *comparison,
		      const struct measure *measure, size_t side, site_id entry, struct cell *cells)
{
	const struct quantity quantity = { entry, measure->metric,
					   measure->flavor != FLAVOR_EXCLUSIVE };
	const bool has_base = comparison_has_metric(comparison, 0, measure->metric);
	struct cell *mark =
		measure_fill(model, measure, comparison_value(comparison, side, quantity),
			     comparison->sides.items[side].profile->totals[measure->metric], cells);

	if (!side)
		return;
	if (measure->shows_value && model->compare != COMPARE_ON)
		*cells = has_base ? relative_cell(
					    model->compare, *cells,
					    metric_cell(
						    &model->session->metrics.items[measure->metric],
						    comparison_value(comparison, 0, quantity)))
				  : (struct cell){ .type = CELL_BLANK };
	if (has_base && comparison_differs(comparison, side, quantity))
		*mark = cell_of_text("*");
}

struct cell *compared_fill(const struct model *model, const struct comparison *comparison,
			   site_id entry, struct cell *cells)
{
	vector_for_each (measure, &model->measures) {
		const size_t width = measure->shows_value + measure->shows_percent;

		for (size_t side = 0; width && side < comparison->sides.count; side++) {
			/* What was not recorded is not zero. */
			if (comparison_has_metric(comparison, side, measure->metric))
				fill_side(model, comparison, measure, side, entry, cells);
			cells += width + (side > 0);
		}
	}
	return cells;
}

/* Where a column of the new table comes from. */
struct origin {
	size_t column, base;
	enum compare_mode mode;
};

typedef VECTOR(struct origin) origin_list;

static origin_list origins_of_changes(const struct table *table)
{
	origin_list origins = { 0 };
	size_t base = 0;

	for (size_t i = 0; i < table->columns.count; i++) {
		const struct column *column = &table->columns.items[i];
		const bool is_value = column->heading && *column->unit != '%';

		if (column->heading || *column->unit != '%')
			vector_push(&origins, (struct origin){ i, i, COMPARE_ON });
		if (is_value && text_ends_with(column->key, "@1")) {
			base = i;
		} else if (is_value) {
			vector_push(&origins, (struct origin){ i, base, COMPARE_DELTA });
			vector_push(&origins, (struct origin){ i, base, COMPARE_RATIO });
		}
	}
	return origins;
}

void compared_show_changes(struct table *table)
{
	origin_list origins = origins_of_changes(table);
	struct table old = *table;

	table->columns = (__typeof__(table->columns)){ 0 };
	table->cells = (__typeof__(table->cells)){ 0 };
	table->sides = (text_list){ 0 };
	vector_for_each (origin, &origins) {
		struct column column = old.columns.items[origin->column];
		const char *unit = origin->mode == COMPARE_DELTA ? "delta" : "ratio";

		if (origin->mode != COMPARE_ON)
			column = (struct column){
				.key = table_text(table, "%s:%s", column.key, unit), .unit = unit
			};
		vector_push(&table->columns, column);
		vector_push(&table->sides, table_side(&old, origin->column));
	}
	for (size_t row = 0; row < old.rows.count; row++) {
		vector_for_each (origin, &origins) {
			const struct cell own = table_cells(&old, row)[origin->column];
			const struct cell base = table_cells(&old, row)[origin->base];

			if (origin->mode == COMPARE_ON || own.type == CELL_BLANK)
				vector_push(&table->cells, own);
			else if (base.type == CELL_BLANK)
				vector_push(&table->cells, base);
			else
				vector_push(&table->cells, relative_cell(origin->mode, own, base));
		}
	}
	vector_deinit(&old.columns);
	vector_deinit(&old.cells);
	vector_deinit(&old.sides);
	vector_deinit(&origins);
}

uint64_t compared_largest(const struct comparison *comparison, struct quantity quantity)
{
	uint64_t largest = 0;

	for (size_t side = 0; side < comparison->sides.count; side++) {
		const uint64_t value = comparison_value(comparison, side, quantity);

		largest = MAX(largest, value);
	}
	return largest;
}

const char *compared_note(const struct model *model, const struct table *table)
{
	bool has_exact = false, is_counted = model->measures.count;

	vector_for_each (measure, &model->measures) {
		has_exact |= comparison_is_exact(model->session, measure->metric) &&
			     !counts_own_metric(model->session, measure->metric);
		is_counted &= counts_own_metric(model->session, measure->metric);
	}
	if (table->sides.count && is_counted)
		return "\n* marks any change in a count, and one of over 0.1% in an ideal value.\n";
	if (table->sides.count)
		return has_exact ? NOISE_NOTE
			       "Heap metrics are exact, so any change in them is marked.\n"
				 : NOISE_NOTE;
	return compared_is_summed(model, table) ? "\n" SUMMED_NOTE "\n" : "";
}

bool compared_is_summed(const struct model *model, const struct table *table)
{
	/* The keys of values are metric keywords, such as `e.totalcpu`. */
	bool has_values = table->style == TABLE_STACKS;

	vector_for_each (column, &table->columns)
		has_values |= strpbrk(column->key, ".%+") != NULL;
	return has_values && !table->sides.count && compare_is_active(model);
}
