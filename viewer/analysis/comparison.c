#include "config.h"

#include "viewer/analysis/comparison.h"

#include "collector/base/text.h"
#include "collector/format/kind_heap.h"
#include "viewer/analysis/counts.h"
#include "viewer/analysis/matching.h"
#include "viewer/analysis/noise.h"

bool comparison_has_sides(const struct session *session)
{
	const experiment_list *list = &session->experiments;

	return list->count && list->items[0]->argument != vector_last(list)->argument;
}

size_t comparison_last_side(const struct session *session, const struct module *module)
{
	for (size_t i = session->experiments.count; i--;)
		for (size_t j = 0; j < session->experiments.items[i]->objects.count; j++)
			if (session->modules.items[i][j] == module)
				return session->experiments.items[i]->argument;
	return 0;
}

static void find_sides(struct comparison *comparison)
{
	const experiment_list *list = &comparison->session->experiments;

	for (size_t i = 0; i < list->count; i++) {
		if (!i || list->items[i]->argument != list->items[i - 1]->argument)
			vector_push(&comparison->sides,
				    (struct side){ .name = list->items[i]->named_as,
						   .first_experiment = i });
		vector_last(&comparison->sides).experiment_count++;
	}
}

static struct error *build_side(const struct session *session, bool by_location, struct side *side)
{
	struct selection selection = { .first_experiment = side->first_experiment,
				       .experiment_count = side->experiment_count,
				       .by_location = by_location };
	struct error *err = profile_build(session, &selection, &side->profile);

	selection.counts_samples = true;
	return err ? err : profile_build(session, &selection, &side->sample_profile);
}

struct error *comparison_create(const struct session *session, bool by_location,
				struct comparison **ret)
{
	AUTO(comparison_destroy) struct comparison *comparison = NEW(struct comparison);

	comparison->session = session;
	find_sides(comparison);
	const size_t count = comparison->sides.count;
	AUTO_FREE struct profile **profiles = xcalloc(count, sizeof(*profiles));
	for (size_t i = 0; i < count; i++) {
		struct error *err = build_side(session, by_location, &comparison->sides.items[i]);

		if (err)
			return err;
		profiles[i] = comparison->sides.items[i].profile;
	}
	comparison->matches = match_functions(session->symbols, profiles, count);
	*ret = TAKE(comparison);
	return NULL;
}

void comparison_destroy(struct comparison *comparison)
{
	if (!comparison)
		return;
	vector_for_each (side, &comparison->sides) {
		sites_destroy(side->values);
		sites_destroy(side->samples);
		profile_destroy(side->profile);
		profile_destroy(side->sample_profile);
	}
	vector_deinit(&comparison->sides);
	free(comparison->matches);
	free(comparison);
}

static struct sites *divide(struct profile *profile, entry_finder *find, void *context,
			    size_t *count)
{
	struct sites *sites = NEW(struct sites);

	sites->profile = profile;
	sites->by_node = xcalloc(profile->nodes.count, sizeof(*sites->by_node));
	sites->values = xcalloc(profile->session->metrics.count, sizeof(*sites->values));
	for (node_id id = ROOT_NODE + 1; id < profile->nodes.count; id++) {
		sites->by_node[id] = find(context, &profile->nodes.items[id]);
		*count = MAX(*count, (size_t)sites->by_node[id] + 1);
	}
	return sites;
}

void comparison_sum(struct comparison *comparison, entry_finder *find, void *context)
{
	size_t count = TOTAL_SITE + 1;

	vector_for_each (side, &comparison->sides) {
		side->values = divide(side->profile, find, context, &count);
		side->samples = divide(side->sample_profile, find, context, &count);
	}
	vector_for_each (side, &comparison->sides) {
		vector_extend(&side->values->list, count);
		vector_extend(&side->samples->list, count);
	}
}

bool comparison_has_metric(const struct comparison *comparison, size_t side, size_t metric)
{
	const struct session *session = comparison->session;
	const struct side *chosen = &comparison->sides.items[side];

	if (session->metrics.items[metric].is_ratio)
		metric = session->metrics.items[metric].weight;
	if (chosen->profile->totals[metric])
		return true;
	for (size_t i = 0; i < chosen->experiment_count; i++)
		vector_for_each (kind,
				 &session->experiments.items[chosen->first_experiment + i]->kinds)
			vector_for_each (stored, &kind->metrics)
				if (session_find_metric(session, stored->name) == (int)metric)
					return true;
	return false;
}

static uint64_t value_in(struct sites *sites, struct quantity quantity)
{
	if (quantity.entry >= sites->list.count)
		return 0;
	const struct function_value *value = &sites_values(sites, quantity.metric)[quantity.entry];

	return quantity.is_inclusive ? value->inclusive : value->exclusive;
}

uint64_t comparison_value(const struct comparison *comparison, size_t side,
			  struct quantity quantity)
{
	return value_in(comparison->sides.items[side].values, quantity);
}

/* Where an entry has no sample, the side's other samples say what one would have weighed. */
static struct sampled sampled_in(const struct side *side, struct quantity quantity)
{
	const uint64_t samples = value_in(side->samples, quantity);

	if (!samples)
		quantity.entry = TOTAL_SITE;
	const uint64_t weighed = value_in(side->samples, quantity);
	const double value = (double)value_in(side->values, quantity);
	return (struct sampled){ samples, weighed ? value / (double)weighed : 0 };
}

bool comparison_is_exact(const struct session *session, size_t metric)
{
	for (size_t i = 0; i < heap_kind.metric_count; i++)
		if (text_equal(heap_kind.metrics[i].name, session->metrics.items[metric].name))
			return true;
	return counts_own_metric(session, metric);
}

/* Ideal values are rounded, a little differently in each experiment. */
static bool exact_values_differ(const struct metric *metric, uint64_t a, uint64_t b)
{
	const uint64_t slack = text_starts_with(metric->name, "ideal") ? 2 + MIN(a, b) / 1000 : 0;

	return MAX(a, b) - MIN(a, b) > slack;
}

bool comparison_differs(const struct comparison *comparison, size_t side, struct quantity quantity)
{
	if (comparison->session->metrics.items[quantity.metric].is_ratio)
		return false;
	if (comparison_is_exact(comparison->session, quantity.metric))
		return exact_values_differ(&comparison->session->metrics.items[quantity.metric],
					   comparison_value(comparison, side, quantity),
					   comparison_value(comparison, 0, quantity));
	struct sampled base = sampled_in(&comparison->sides.items[0], quantity);
	struct sampled other = sampled_in(&comparison->sides.items[side], quantity);

	if (base.weight == 0)
		base.weight = other.weight;
	if (other.weight == 0)
		other.weight = base.weight;
	return base.weight > 0 && noise_cannot_explain(base, other);
}
