#include "config.h"

#include "viewer/analysis/pairing.h"

#include "collector/base/text.h"
#include "collector/format/kind_count.h"
#include "collector/format/kind_counter.h"

struct stretch {
	size_t first, count;
};

typedef VECTOR(struct stretch) stretch_list;

bool experiment_is_counted(const struct experiment *experiment)
{
	const char *mode = experiment_setting(experiment, COUNT_SETTING);

	return mode && !text_equal(mode, "static") && experiment_kind_like(experiment, &count_kind);
}

static bool has_events(const struct experiment *experiment, const struct kind *kind)
{
	vector_for_each (chunk, &experiment->event_chunks)
		if (chunk->header.kind == kind->id)
			return true;
	return false;
}

const struct kind *experiment_timing(const struct experiment *experiment)
{
	const struct kind *clock = experiment_kind_like(experiment, &clock_kind);

	vector_for_each (kind, &experiment->kinds) {
		const char *counter = counter_kind_name(kind->name, kind->fields.count);

		if (counter && text_equal(counter, COUNTER_CYCLES) && has_events(experiment, kind))
			return kind;
	}
	return clock && has_events(experiment, clock) ? clock : NULL;
}

static bool is_timed(const struct experiment *experiment)
{
	return experiment_timing(experiment);
}

/* The experiments of each name that has one of the sort. */
static stretch_list names_with(const struct session *session,
			       bool (*is_of_sort)(const struct experiment *))
{
	const experiment_list *all = &session->experiments;
	stretch_list names = { 0 };

	for (size_t first = 0, end = 0; first < all->count; first = end) {
		bool has_one = false;

		for (; end < all->count && all->items[end]->argument == all->items[first]->argument;
		     end++)
			has_one |= is_of_sort(all->items[end]);
		if (has_one)
			vector_push(&names, (struct stretch){ first, end - first });
	}
	return names;
}

static void stretches_deinit(stretch_list *list)
{
	vector_deinit(list);
}

size_t pairing_side_count(const struct session *session)
{
	AUTO_DEINIT(stretches_deinit) stretch_list timed = names_with(session, is_timed);

	return timed.count;
}

bool pairing_is_possible(const struct session *session)
{
	AUTO_DEINIT(stretches_deinit)
	stretch_list counted = names_with(session, experiment_is_counted);

	return counted.count && pairing_side_count(session);
}

static struct error *no_counts(const struct session *session)
{
	vector_for_each (experiment, &session->experiments)
		if (text_equal(experiment_setting(*experiment, COUNT_SETTING) ?: "", "static"))
			return error_new(
				"%s has static counts, not those of a run: use 'dwell collect -c on'",
				(*experiment)->path);
	return error_new("no count experiment is loaded: run the same program and input under "
			 "'dwell collect -c on --simulate all', and name both experiments");
}

struct error *pairings_find(const struct session *session, bool by_side, pairing_list *ret)
{
	AUTO_DEINIT(stretches_deinit) stretch_list timed = names_with(session, is_timed);
	AUTO_DEINIT(stretches_deinit)
	stretch_list counted = names_with(session, experiment_is_counted);
	const size_t all = session->experiments.count;

	if (!counted.count)
		return no_counts(session);
	if (!timed.count)
		return error_new(
			"no experiment with clock or cycles samples is loaded: run the same "
			"program and input under 'dwell collect -p hi', and name both experiments");
	if (by_side && counted.count != 1 && counted.count != timed.count)
		return error_new("%zu timed and %zu count experiments cannot be paired: give one "
				 "count experiment for each timed one, or one for all",
				 timed.count, counted.count);
	for (size_t i = 0; i < (by_side ? timed.count : 1); i++) {
		const struct stretch times = timed.items[i];
		const struct stretch counts = counted.items[counted.count > 1 ? i : 0];
		const char *name = session->experiments.items[times.first]->named_as;

		vector_push(ret, by_side ? (struct pairing){ name, times.first, times.count,
							     counts.first, counts.count }
					 : (struct pairing){ name, 0, all, 0, all });
	}
	return NULL;
}
