#include "config.h"

#include "viewer/views/measures.h"

#include "collector/base/text.h"

#define TIME_SUFFIX " Time"

static const struct {
	char letter;
	const char *brief, *full;
} flavors[] = {
	[FLAVOR_EXCLUSIVE] = { 'e', "Excl.", "Exclusive" },
	[FLAVOR_INCLUSIVE] = { 'i', "Incl.", "Inclusive" },
	[FLAVOR_ATTRIBUTED] = { 'a', "Attr.", "Attributed" },
};

char flavor_letter(enum flavor flavor)
{
	return flavors[flavor].letter;
}

const char *flavor_title(enum flavor flavor)
{
	return flavors[flavor].full;
}

measure_list measures_attributed(const struct model *model)
{
	measure_list attributed = { 0 };

	vector_for_each (measure, &model->measures) {
		if (!attributed.count || vector_last(&attributed).metric != measure->metric)
			vector_push(&attributed,
				    (struct measure){ measure->metric, FLAVOR_ATTRIBUTED, false,
						      false });
		vector_last(&attributed).shows_value |= measure->shows_value;
		vector_last(&attributed).shows_percent |= measure->shows_percent;
	}
	return attributed;
}

static bool gives_order(const struct model *model, const struct measure *measure)
{
	if (model->sort >= model->measures.count)
		return false;
	const struct measure *sort = measure->flavor == FLAVOR_ATTRIBUTED
					     ? model_sort_measure(model)
					     : model_order_measure(model);
	return measure->metric == sort->metric &&
	       (measure->flavor == sort->flavor || measure->flavor == FLAVOR_ATTRIBUTED);
}

void measures_add_columns(const struct model *model, const measure_list *measures,
			  struct table *table)
{
	vector_for_each (measure, measures) {
		const struct metric *metric = &model->session->metrics.items[measure->metric];
		const bool is_time = metric->unit == UNIT_NANOSECONDS;
		const char letter = flavors[measure->flavor].letter;
		size_t length = strlen(metric->title);

		/* The unit says it already. */
		if (is_time && text_ends_with(metric->title, TIME_SUFFIX))
			length -= strlen(TIME_SUFFIX);
		struct column column = {
			.key = table_text(table, "%c%c%s", letter, is_time ? '.' : '+',
					  metric->name),
			.heading = table_text(table, "%s %.*s", flavors[measure->flavor].brief,
					      (int)length, metric->title),
			.unit = metric->is_ratio	     ? "ratio"
				: is_time		     ? "sec."
				: metric->unit == UNIT_BYTES ? "bytes"
							     : "#",
			.is_sort_key = gives_order(model, measure),
		};
		if (measure->shows_value) {
			vector_push(&table->columns, column);
			column.heading = NULL;
		}
		column.key = table_text(table, "%c%%%s", letter, metric->name);
		column.unit = "%";
		if (measure->shows_percent)
			vector_push(&table->columns, column);
	}
}

struct cell metric_cell(const struct metric *metric, uint64_t value)
{
	if (!metric->is_ratio)
		return cell_of_unit(metric->unit, value);
	return (struct cell){ value ? CELL_REAL : CELL_BLANK, .real = (double)value / RATIO_ONE };
}

uint64_t metric_total(const struct model *model, size_t metric)
{
	return METRIC_VALUE(model->session, metric, part, model->profile->totals[part]);
}

struct cell *measure_fill(const struct model *model, const struct measure *measure, uint64_t value,
			  uint64_t whole, struct cell *cells)
{
	if (measure->shows_value)
		*cells++ = metric_cell(&model->session->metrics.items[measure->metric], value);
	if (measure->shows_percent)
		*cells++ = (struct cell){ .type = CELL_PERCENT,
					  .real = whole ? 100 * (double)value / (double)whole : 0 };
	return cells;
}

const char *measures_sort_title(const struct model *model, bool is_attributed, struct table *table)
{
	if (model->sort >= model->measures.count)
		return (const char *[]){ "Name", "Size", "PC Address" }[model->statics.sort];
	const struct measure *sort =
		is_attributed ? model_sort_measure(model) : model_order_measure(model);
	return table_text(table, "%s %s",
			  flavors[is_attributed ? FLAVOR_ATTRIBUTED : sort->flavor].full,
			  model->session->metrics.items[sort->metric].title);
}
