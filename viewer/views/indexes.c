/* Exclusive metrics by thread, CPU, sample, second, or any other index object. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "viewer/analysis/constructs.h"
#include "viewer/analysis/indexes.h"
#include "viewer/views/filtering.h"
#include "viewer/views/measures.h"
#include "viewer/views/mpi.h"

static const char *sample_label(const struct experiment *experiment, int64_t number)
{
	/* Points are numbered without gaps unless some were lost. */
	for (size_t i = MIN((size_t)number + 1, experiment->points.count); i-- > 0;)
		if (experiment->points.items[i].number == (uint64_t)number)
			return experiment->points.items[i].label;
	return "";
}

/* After an exec, a process is known by the last program that it ran. */
static const char *process_name(const struct session *session, const struct index_entry *entry,
				struct table *table)
{
	for (size_t i = session->experiments.count; i-- > entry->experiment;) {
		const struct experiment *experiment = session->experiments.items[i];

		if ((int64_t)experiment->run.pid == entry->key && entry->key &&
		    *experiment->run.executable)
			return table_text(table, "Process %zu, PID %" PRId64 " (%s)", i + 1,
					  entry->key, path_base(experiment->run.executable));
	}

	/* In an experiment of the whole machine, only its threads name it. */
	const char *name = NULL;
	vector_for_each (thread, &session->experiments.items[entry->experiment]->threads)
		if ((int64_t)thread->pid == entry->key && (!name || thread->tid == thread->pid))
			name = thread->name;
	if (name && entry->key >= (int64_t)FIRST_NAME_ID)
		return table_text(table, "%s", *name ? name : "<Unnamed>");
	if (name && !session->experiments.items[entry->experiment]->run.pid)
		return table_text(table, "PID %" PRId64 " (%s)", entry->key, name);
	return table_text(table, "Process %zu, PID %" PRId64, entry->experiment + 1, entry->key);
}

static const char *name_of(const struct session *session, const struct index_type *type,
			   const struct index_entry *entry, struct table *table)
{
	const struct experiment *experiment = session->experiments.items[entry->experiment];
	const struct stored_thread *thread = experiment_thread(experiment, entry->key);
	const size_t number = entry->experiment + 1;
	const int64_t key = entry->key;
	const char *label;

	if (key == UNKNOWN_VALUE)
		return artificial_names[ARTIFICIAL_UNKNOWN];
	switch (type - session->criteria->indexes.items) {
	case INDEX_THREADS:
		if (!thread)
			return table_text(table, "Process %zu, Thread %" PRId64, number, key);
		if (thread->tid >= FIRST_NAME_ID)
			return table_text(table, "Experiment %zu, Thread %" PRId64 " (%s)", number,
					  key, thread->name);
		return table_text(table, "Process %zu, Thread %" PRId64 " (LWP %" PRIu64 "%s%s)",
				  number, key, thread->tid, *thread->name ? ", " : "",
				  thread->name);
	case INDEX_CPUS:
		return table_text(table, "CPU %" PRId64, key);
	case INDEX_SAMPLES:
		label = sample_label(experiment, key);
		return table_text(table, "Experiment %zu, Sample %" PRId64 "%s%s%s", number, key,
				  *label ? " (" : "", label, *label ? ")" : "");
	case INDEX_SECONDS:
		return table_text(table, "Second of execution %" PRId64, key);
	case INDEX_PROCESSES:
		return process_name(session, entry, table);
	case INDEX_EXPERIMENTS:
		return table_text(table, "Experiment %zu (%s)", number, experiment->path);
	case INDEX_RANKS:
		return table_text(table, "Rank %" PRId64 " (%s)", key, experiment->run.host);
	case INDEX_OPENMP_REGIONS:
		return table_text(table, "%s", construct_name(session, CONSTRUCT_REGION, key));
	case INDEX_OPENMP_TASKS:
		return table_text(table, "%s", construct_name(session, CONSTRUCT_TASK, key));
	default:
		return table_text(table, "%s %" PRId64, type->name, key);
	}
}

static uint64_t value_of(const struct model *model, const uint64_t *sums, size_t metric)
{
	return METRIC_VALUE(model->session, metric, part, sums[part]);
}

/* By name means by number here, so that thread 10 follows thread 9. */
static int compare_entries(const void *left, const void *right, void *context)
{
	const struct model *model = context;
	const struct index_entry *a =
		*(struct index_entry *const *)(model->is_reversed ? right : left);
	const struct index_entry *b =
		*(struct index_entry *const *)(model->is_reversed ? left : right);

	if (model->sort < model->measures.count) {
		const size_t metric = model->measures.items[model->sort].metric;
		const uint64_t of_a = value_of(model, a->sums, metric),
			       of_b = value_of(model, b->sums, metric);

		if (of_a != of_b)
			return COMPARE(of_b, of_a);
	}
	return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->experiment, b->experiment);
}

static void drop_empty(index_entries *entries, const measure_list *measures)
{
	for (size_t i = entries->count; i-- > 0;) {
		bool has_value = false;

		vector_for_each (measure, measures)
			has_value |= entries->items[i]->sums[measure->metric] != 0;
		if (has_value)
			continue;
		free(entries->items[i]);
		vector_swap_remove(entries, i);
	}
}

static const char *title_of(const struct model *model, struct table *table)
{
	if (model->sort >= model->measures.count)
		return "Objects sorted by metric: Name";
	return table_text(table, "Objects sorted by metric: Exclusive %s",
			  model->session->metrics.items[model_order_measure(model)->metric].title);
}

static const char *filter_of(const struct session *session, const struct index_type *type,
			     const struct index_entry *entry, struct table *table)
{
	const ptrdiff_t number = type - session->criteria->indexes.items;
	const char *name = number < BUILTIN_INDEX_COUNT ? type->expression : type->name;

	if ((number == INDEX_THREADS || number == INDEX_SAMPLES) && entry->key != UNKNOWN_VALUE &&
	    session->experiments.count > 1)
		return table_text(table, "EXPID == %zu && %s == %" PRId64, entry->experiment + 1,
				  name, entry->key);
	return table_text(table, "%s == %" PRId64, name, entry->key);
}

static void add_imbalance(const struct model *model, const index_entries *entries, size_t metric,
			  struct table *table)
{
	const struct index_entry *most = NULL, *least = NULL;
	double sum = 0, count = 0;

	vector_for_each (item, entries) {
		const struct index_entry *entry = *item;

		if (entry->key == UNKNOWN_VALUE)
			continue;
		most = !most || entry->sums[metric] > most->sums[metric] ? entry : most;
		least = !least || entry->sums[metric] < least->sums[metric] ? entry : least;
		sum += (double)entry->sums[metric];
		count++;
	}
	if (most && count > 1 && sum > 0 && !model->session->metrics.items[metric].is_ratio)
		vector_push(&table->notes,
			    table_text(table,
				       "Imbalance of %s: %.2f times the mean in rank %" PRId64
				       ", %.2f in rank %" PRId64 ".",
				       model->session->metrics.items[metric].title,
				       (double)most->sums[metric] * count / sum, most->key,
				       (double)least->sums[metric] * count / sum, least->key));
}

struct error *index_fill(const struct model *model, const struct index_type *type,
			 const struct view_request *request, struct table *table)
{
	return index_fill_with_filters(model, type, request, table, NULL);
}

struct error *index_fill_with_filters(const struct model *model, const struct index_type *type,
				      const struct view_request *request, struct table *table,
				      text_list *filters)
{
	const struct session *session = model->session;
	AUTO_DEINIT(index_entries_deinit) index_entries entries = { 0 };
	struct error *err = index_sum(session, type, &entries);

	if (err)
		return err;
	AUTO_FREE uint64_t *totals = xcalloc(session->metrics.count, sizeof(*totals));
	vector_for_each (entry, &entries)
		for (size_t metric = 0; metric < session->metrics.count; metric++)
			totals[metric] += (*entry)->sums[metric];
	measure_list measures = measures_attributed(model);
	vector_for_each (measure, &measures)
		measure->flavor = FLAVOR_EXCLUSIVE;
	if (type - session->criteria->indexes.items == INDEX_RANKS) {
		vector_for_each (measure, &measures)
			add_imbalance(model, &entries, measure->metric, table);
		mpi_add_notes(session, table);
	}
	drop_empty(&entries, &measures);
	if (entries.count > 1)
		qsort_r(entries.items, entries.count, sizeof(*entries.items), compare_entries,
			(void *)model);

	table->title = title_of(model, table);
	measures_add_columns(model, &measures, table);
	const size_t shown = view_limit(request, entries.count + 1, table);
	for (size_t i = 0; i < shown; i++) {
		const uint64_t *sums = i ? entries.items[i - 1]->sums : totals;
		const char *name =
			i ? name_of(session, type, entries.items[i - 1], table) : "<Total>";
		struct cell *cells = table_add_row(table, (struct row){ .name = name });

		vector_for_each (measure, &measures)
			cells = measure_fill(model, measure, value_of(model, sums, measure->metric),
					     totals[measure->metric], cells);
		if (filters)
			vector_push(filters,
				    i ? filter_of(session, type, entries.items[i - 1], table)
				      : NULL);
	}
	vector_deinit(&measures);
	return NULL;
}
