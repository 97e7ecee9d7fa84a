#include "config.h"

#include "viewer/views/data/columns.h"

#include "collector/base/buffer.h"
#include "viewer/analysis/filter/criteria.h"
#include "viewer/views/measures.h"

struct data_columns data_columns_of(const struct model *model)
{
	const struct session *session = model->session;
	struct data_columns columns = { model, .totals = xcalloc(session->metrics.count,
								 sizeof(*columns.totals)) };
	measure_list shown = measures_attributed(model);

	vector_for_each (measure, &shown)
		if (metric_has_addresses(session, measure->metric))
			vector_push(
				&columns.measures,
				(struct measure){ measure->metric, FLAVOR_EXCLUSIVE, true, true });
	vector_deinit(&shown);
	for (size_t i = columns.measures.count ? SIZE_MAX : 0; i < session->metrics.count; i++)
		if (metric_has_addresses(session, i))
			vector_push(&columns.measures,
				    (struct measure){ i, FLAVOR_EXCLUSIVE, true, true });
	vector_for_each (measure, &columns.measures)
		if (measure == columns.measures.items ||
		    (model->sort < model->measures.count &&
		     model->measures.items[model->sort].metric == measure->metric))
			columns.sort = measure->metric;
	return columns;
}

void data_columns_deinit(struct data_columns *columns)
{
	vector_deinit(&columns->measures);
	free(columns->totals);
}

bool data_columns_count(struct data_columns *columns, const uint64_t *values)
{
	bool has_value = false;

	vector_for_each (measure, &columns->measures)
		has_value |= values[measure->metric] != 0;
	for (size_t i = 0; has_value && i < columns->model->session->metrics.count; i++)
		columns->totals[i] += values[i];
	return has_value;
}

static bool is_by_name(const struct data_columns *columns)
{
	return columns->model->sort >= columns->model->measures.count || !columns->measures.count;
}

void data_columns_add(const struct data_columns *columns, const char *subjects, struct table *table)
{
	const struct session *session = columns->model->session;

	table->title = table_text(
		table, "%s sorted by metric: %s", subjects,
		is_by_name(columns) ? "Name" : session->metrics.items[columns->sort].title);
	measures_add_columns(columns->model, &columns->measures, table);
	for (size_t i = 0; i < table->columns.count; i++)
		table->columns.items[i].is_sort_key =
			!is_by_name(columns) &&
			columns->measures.items[i / 2].metric == columns->sort;
}

struct cell *data_columns_row(const struct data_columns *columns, struct table *table,
			      struct row row, const uint64_t *values)
{
	struct cell *cells = table_add_row(table, row);

	vector_for_each (measure, &columns->measures)
		cells = values ? measure_fill(columns->model, measure, values[measure->metric],
					      columns->totals[measure->metric], cells)
			       : cells + 2;
	return cells;
}

struct order {
	const struct data_columns *columns;
	int (*compare)(const void *, const void *);
};

static int compare_sums(const void *left, const void *right, void *context)
{
	const struct order *order = context;
	const bool is_reversed = order->columns->model->is_reversed;
	const struct data_sum *a = *(struct data_sum *const *)(is_reversed ? right : left);
	const struct data_sum *b = *(struct data_sum *const *)(is_reversed ? left : right);
	const size_t metric = order->columns->sort;

	if (!is_by_name(order->columns) && a->values[metric] != b->values[metric])
		return COMPARE(b->values[metric], a->values[metric]);
	return order->compare(a->subject, b->subject);
}

void data_columns_sort(const struct data_columns *columns, struct data_sums *sums,
		       int (*compare)(const void *, const void *))
{
	if (sums->list.count > 1)
		qsort_r(sums->list.items, sums->list.count, sizeof(*sums->list.items), compare_sums,
			&(struct order){ columns, compare });
}

void data_filter_add(text_list *filters, struct table *table, const char *name)
{
	AUTO_DEINIT(buffer_deinit) struct buffer pattern = { 0 };

	if (!filters)
		return;
	for (const char *at = name; at && *at; at++)
		buffer_printf(&pattern,
			      *at == '\\'		     ? "[%c]"
			      : strchr("\"^$.[()|*+?{", *at) ? "\\%c"
							     : "%c",
			      *at);
	vector_push(filters,
		    name ? table_text(table, "DNAME(\"%s\") SOME IN DOBJ", buffer_string(&pattern))
			 : NULL);
}

static void add_list_column(struct table *table, const char *key, const char *heading)
{
	table->style = TABLE_LIST;
	vector_push(&table->columns, (struct column){ key, heading, "", false });
}

static void add_list_row(struct table *table, const char *name, const char *meaning)
{
	struct cell *cells =
		table_add_row(table, (struct row){ .name = table_text(table, "%s", name) });

	cells[0] = cell_of_text(vector_last(&table->rows).name);
	cells[1] = cell_of_text(table_text(table, "%s", meaning));
}

static void fill_types(struct model *model, const struct view_request *request UNUSED,
		       struct table *table)
{
	add_list_column(table, "name", "Memory object");
	add_list_column(table, "expression", "Expression");
	vector_for_each (type, &model->session->criteria->memory_types)
		add_list_row(table, type->name, type->expression);
}

static void fill_metrics(struct model *model, const struct view_request *request UNUSED,
			 struct table *table)
{
	add_list_column(table, "name", "Metric");
	add_list_column(table, "title", "Title");
	vector_for_each (metric, &model->session->metrics)
		if (metric_has_addresses(model->session, metric - model->session->metrics.items))
			add_list_row(table, metric->name, metric->title);
}

const struct view_ops memory_type_list_view = { .fill = fill_types };
const struct view_ops data_metric_list_view = { .fill = fill_metrics };
