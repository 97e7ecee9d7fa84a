#include "config.h"

#include "viewer/views/model.h"

#include "collector/base/text.h"
#include "viewer/analysis/filter/criteria.h"
#include "viewer/analysis/heap.h"
#include "viewer/views/static_columns.h"

static const struct measure *find_measure(const struct model *model, size_t metric,
					  enum flavor flavor)
{
	vector_for_each (measure, &model->measures)
		if (measure->metric == metric && measure->flavor == flavor)
			return measure;
	return NULL;
}

void model_complete_ratios(struct model *model)
{
	const size_t count = model->measures.count;

	for (size_t i = 0; i < count; i++) {
		struct measure *measure = &model->measures.items[i];
		const struct metric *metric = &model->session->metrics.items[measure->metric];
		const enum flavor flavor = measure->flavor;

		if (!metric->is_ratio)
			continue;
		measure->shows_value |= measure->shows_percent;
		measure->shows_percent = false;
		for (size_t part = 0; part < ARRAY_SIZE(metric->parts); part++)
			if (!find_measure(model, metric->parts[part], flavor))
				vector_push(&model->measures,
					    (struct measure){ metric->parts[part], flavor, false,
							      false });
	}
	if (model->sort >= count)
		model->sort = model->measures.count;
}

void model_reset_measures(struct model *model)
{
	model->measures.count = model->sort = 0;
	model->is_reversed = false;
	model->statics = (struct statics){ 0 };
	for (size_t i = 0; i < model->session->metrics.count; i++) {
		const unsigned flags = model->session->metrics.items[i].flags;
		const bool percent = flags & METRIC_SHOW_PERCENT;

		if (flags & METRIC_SHOW_EXCLUSIVE)
			vector_push(&model->measures,
				    (struct measure){ i, FLAVOR_EXCLUSIVE, true, percent });
		if (flags & METRIC_SHOW_INCLUSIVE)
			vector_push(&model->measures,
				    (struct measure){ i, FLAVOR_INCLUSIVE, true, percent });
	}
	if (!model->measures.count && model->session->metrics.count)
		vector_push(&model->measures, (struct measure){ 0, FLAVOR_EXCLUSIVE, true, true });
}

struct error *model_open(const text_list *paths, struct model **ret)
{
	return model_open_chosen(paths, NULL, ret);
}

struct error *model_open_chosen(const text_list *paths, const struct experiment_choice *choice,
				struct model **ret)
{
	struct session *session;
	struct error *err = session_open_chosen(paths, choice, &session);

	if (err)
		return err;
	*ret = NEW(struct model);
	(*ret)->session = session;
	model_reset_measures(*ret);
	return NULL;
}

void model_forget_heaps(struct model *model)
{
	for (size_t i = 0; model->heaps && i < model->session->experiments.count; i++)
		heap_summary_deinit(&model->heaps[i]);
	free(TAKE(model->heaps));
}

void model_events_changed(struct model *model)
{
	model_forget_heaps(model);
	for (size_t i = 0; model->profile && i < model->session->metrics.count; i++) {
		free(model->values[i]);
		vector_deinit(&model->arcs[i]);
	}
	for (char **label = model->labels; label && *label; label++)
		free(*label);
	free(TAKE(model->labels));
	free(TAKE(model->values));
	free(TAKE(model->arcs));
	profile_destroy(TAKE(model->profile));
	profile_destroy(TAKE(model->located));
}

void model_unload(struct model *model)
{
	model_events_changed(model);
	criteria_forget_functions(model->session);
}

void model_fold_inlines(struct model *model, bool folds)
{
	if (folds != model->session->folds_inlines)
		model_unload(model);
	model->session->folds_inlines = folds;
}

void model_set_naming(struct model *model, struct naming naming)
{
	model_unload(model);
	model->session->naming = naming;
}

void model_set_view_mode(struct model *model, enum view_mode mode)
{
	if (mode != model->session->view_mode)
		model_unload(model);
	model->session->view_mode = mode;
}

void model_destroy(struct model *model)
{
	if (!model)
		return;
	model_unload(model);
	vector_deinit(&model->measures);
	vector_deinit(&model->fragment);
	session_destroy(model->session);
	free(model);
}

struct error *model_load_profile(struct model *model)
{
	if (model->profile)
		return NULL;
	struct error *err = profile_build(model->session, NULL, &model->profile);
	if (err)
		return err;
	model->values = xcalloc(model->session->metrics.count, sizeof(*model->values));
	model->arcs = xcalloc(model->session->metrics.count, sizeof(*model->arcs));
	model->labels = naming_labels(&model->session->naming, model->session->symbols);
	return NULL;
}

struct error *model_load_locations(struct model *model)
{
	const struct selection all = { .experiment_count = model->session->experiments.count,
				       .by_location = true };
	struct error *err = model_load_profile(model);

	return err || model->located ? err : profile_build(model->session, &all, &model->located);
}

const char *model_label(const struct model *model, function_id function)
{
	for (function_id id = 0; id < function; id++)
		if (!model->labels[id])
			return NULL;
	return model->labels[function];
}

const struct function_value *model_values(struct model *model, size_t metric)
{
	const struct metric *wanted = &model->session->metrics.items[metric];
	size_t count = 0;

	if (model->values[metric])
		return model->values[metric];
	if (!wanted->is_ratio)
		return model->values[metric] = calls_by_function(model->profile, metric);
	while (model->labels[count])
		count++;
	model->values[metric] = ratios_of(model_values(model, wanted->parts[0]),
					  model_values(model, wanted->parts[1]), count);
	return model->values[metric];
}

const arc_list *model_arcs(struct model *model, size_t metric)
{
	if (!model->arcs[metric].items)
		model->arcs[metric] = calls_by_arc(model->profile, metric);
	return &model->arcs[metric];
}

uint64_t model_value(struct model *model, const struct measure *measure, function_id function)
{
	const struct function_value *value = &model_values(model, measure->metric)[function];

	return measure->flavor == FLAVOR_EXCLUSIVE ? value->exclusive : value->inclusive;
}

const struct measure *model_order_measure(const struct model *model)
{
	if (!model->measures.count)
		return NULL;
	return &model->measures.items[model->sort < model->measures.count ? model->sort : 0];
}

const struct measure *model_sort_measure(const struct model *model)
{
	const struct measure *order = model_order_measure(model);
	const struct metric *metric = order ? &model->session->metrics.items[order->metric] : NULL;

	return metric && metric->is_ratio ? find_measure(model, metric->weight, order->flavor)
					  : order;
}

static int compare_ranked(const void *left, const void *right, void *context)
{
	const struct model *model = context;
	const struct ranked *a = model->is_reversed ? right : left;
	const struct ranked *b = model->is_reversed ? left : right;

	if (model->sort < model->measures.count && a->value != b->value)
		return COMPARE(b->value, a->value);
	if (model->sort < model->measures.count && a->tie_break != b->tie_break)
		return COMPARE(b->tie_break, a->tie_break);
	const int by_name =
		static_columns_compare(model, a->function, b->function)
			?: strcmp(model->labels[a->function], model->labels[b->function]);
	return by_name ? by_name : COMPARE(a->function, b->function);
}

void model_rank(const struct model *model, ranking *entries)
{
	if (entries->count > 1)
		qsort_r(entries->items, entries->count, sizeof(*entries->items), compare_ranked,
			(void *)model);
}

static bool is_listed(struct model *model, function_id function)
{
	vector_for_each (measure, &model->measures)
		if (model_values(model, measure->metric)[function].inclusive)
			return true;
	return false;
}

/* A filter may leave nothing of the metric that sorts. The next one that has values then does. */
static const struct measure *telling_measure(struct model *model)
{
	const struct measure *sort = model_order_measure(model);

	/* A ratio has no total. */
	if (!sort || model->session->metrics.items[sort->metric].is_ratio ||
	    model->profile->totals[sort->metric])
		return sort;
	vector_for_each (measure, &model->measures)
		if (model->profile->totals[measure->metric])
			return measure;
	return sort;
}

function_list model_functions(struct model *model)
{
	const struct measure *sort = telling_measure(model);
	function_list functions = { 0 };
	ranking entries = { 0 };

	for (function_id id = TOTAL_FUNCTION + 1; sort && model->labels[id]; id++) {
		const struct function_value *value = &model_values(model, sort->metric)[id];

		/* Where one flavor ties, the other decides. */
		if (is_listed(model, id))
			vector_push(&entries,
				    (struct ranked){ model_value(model, sort, id),
						     value->exclusive + value->inclusive, id, 0 });
	}
	model_rank(model, &entries);
	vector_push(&functions, TOTAL_FUNCTION);
	vector_for_each (entry, &entries)
		vector_push(&functions, entry->function);
	vector_deinit(&entries);
	return functions;
}
