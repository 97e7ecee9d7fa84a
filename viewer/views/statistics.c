/* What each process used, summed over its selected samples. */
#include "config.h"

#include "viewer/analysis/filter/criteria.h"
#include "viewer/analysis/usage.h"
#include "viewer/views/view.h"

struct usage {
	uint64_t samples, duration;
	uint64_t items[USAGE_ITEM_COUNT];
	uint32_t known;
};

/* A level, such as the resident set, has a largest value instead of a sum. */
static void add_item(struct usage *sum, size_t item, uint64_t value)
{
	sum->items[item] = usage_specs[item].is_level ? MAX(sum->items[item], value)
						      : sum->items[item] + value;
	sum->known |= 1U << item;
}

static void add_sample(struct usage *sum, const struct point *start, const struct point *end)
{
	sum->samples++;
	sum->duration += time_between(start, end);
	for (size_t i = 0; i < USAGE_ITEM_COUNT; i++) {
		uint64_t value;

		if (usage_between(start, end, i, &value))
			add_item(sum, i, value);
	}
}

static void add_usage(const char *heading, const struct usage *usage, struct table *table)
{
	table_add_section(table, heading);
	table_add_field(table, "Samples", cell_of_unit(UNIT_NUMBER, usage->samples));
	table_add_field(table, "Duration", cell_of_unit(UNIT_NANOSECONDS, usage->duration));
	for (size_t i = 0; i < USAGE_ITEM_COUNT; i++)
		if (usage->known >> i & 1)
			table_add_field(table,
					table_text(table, "%s%s", usage_specs[i].title,
						   usage_specs[i].is_level ? ", at most" : ""),
					cell_of_unit(usage_specs[i].unit, usage->items[i]));
}

static bool is_selected(const struct criteria *criteria, size_t experiment, uint64_t sample)
{
	const interval_set *sets = criteria->lists[SELECT_SAMPLES].sets;

	return !criteria->is_left_out[experiment] &&
	       (!sets || !sets[experiment].count ||
		intervals_contain(&sets[experiment], (int64_t)sample));
}

static void fill(struct model *model, const struct view_request *request, struct table *table)
{
	const experiment_list *experiments = &model->session->experiments;
	struct usage all = { 0 };

	table->style = TABLE_FIELDS;
	for (size_t i = 0; i < experiments->count; i++) {
		const struct experiment *experiment = experiments->items[i];
		const struct point *points = experiment->points.items;
		struct usage own = { 0 };

		if (!view_wants_experiment(request, i))
			continue;
		for (size_t end = 1; end < experiment->points.count; end++) {
			if (!is_selected(model->session->criteria, i, points[end].number))
				continue;
			add_sample(&own, &points[end - 1], &points[end]);
			add_sample(&all, &points[end - 1], &points[end]);
		}
		add_usage(table_text(table, "Experiment: %s", experiment->path), &own, table);
	}
	if (experiments->count > 1 && !request->experiment)
		add_usage("Sum across all experiments", &all, table);
}

const struct view_ops statistics_view = { .fill = fill };
