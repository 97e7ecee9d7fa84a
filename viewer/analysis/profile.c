#include "config.h"

#include "viewer/analysis/profile.h"

#include "viewer/analysis/constructs.h"
#include "viewer/analysis/placement.h"
#include "viewer/analysis/scan.h"
#include "viewer/analysis/tally.h"
#include "viewer/reader/progress.h"

enum {
	FIRST_ROOM = 256 /* in nodes, where their number is not known */
};

static struct error *add_experiment(struct builder *builder, size_t index)
{
	const struct session *session = builder->profile->session;
	const struct experiment *experiment = session->experiments.items[index];
	AUTO_DEINIT(tally_deinit)
	struct tally tally = tally_start(experiment, builder->counts_samples);

	AUTO_FREE struct java_stack *java = java_stacks(experiment, session->view_mode);

	builder->index = index;
	builder->experiment = experiment;
	builder->java = java;
	builder->has_openmp = experiment_has_openmp(experiment);
	builder->is_used = tally.is_used;
	const enum event_detail detail = builder->counts_samples ? EVENTS_EACH : EVENTS_SUMMED;
	memset(tally.is_used, builder->ignores_events, experiment->stacks.count);
	struct error *err = builder->ignores_events
				    ? NULL
				    : scan_events(session, index, detail, tally_add, &tally);
	AUTO_FREE node_id *nodes = place_stacks(builder);
	for (size_t metric = 0; metric < session->metrics.count; metric++) {
		const uint64_t total = tally_spread(&tally, session->metrics.items[metric].name,
						    nodes, builder->profile->exclusive[metric]);

		builder->profile->totals[metric] += total;
		builder->profile->largest[metric] = MAX(builder->profile->largest[metric], total);
	}
	if (builder->maps_stacks)
		vector_push(&builder->profile->stack_nodes, TAKE(nodes));
	progress_clear();
	return !err && progress_is_cancelled() ? error_new("cancelled") : err;
}

static struct profile *profile_create(const struct session *session)
{
	struct profile *profile = NEW(struct profile);

	profile->session = session;
	vector_push(&profile->nodes, (struct node){ .function = TOTAL_FUNCTION });
	profile->exclusive = xcalloc(session->metrics.count, sizeof(*profile->exclusive));
	profile->totals = xcalloc(session->metrics.count, sizeof(*profile->totals));
	profile->largest = xcalloc(session->metrics.count, sizeof(*profile->largest));
	profile->inclusive = xcalloc(session->metrics.count, sizeof(*profile->inclusive));
	return profile;
}

struct error *profile_build(const struct session *session, const struct selection *selection,
			    struct profile **ret)
{
	const struct selection all = { .experiment_count = session->experiments.count };
	const struct selection *chosen = selection ? selection : &all;
	const size_t end = chosen->first_experiment + chosen->experiment_count;
	size_t most_nodes = 1;

	for (size_t i = chosen->first_experiment; i < end; i++)
		most_nodes += session->experiments.items[i]->stacks.count;
	if (most_nodes > INT32_MAX)
		return error_new("more than the limit of %d distinct stacks", INT32_MAX);

	AUTO(profile_destroy) struct profile *profile = profile_create(session);
	struct builder builder = { .profile = profile,
				   .ignores_events = chosen->ignores_events,
				   .by_location = chosen->by_location,
				   .maps_stacks = chosen->maps_stacks,
				   .counts_samples = chosen->counts_samples,
				   .slot_bits = 1 };
	struct error *err = NULL;
	builder_make_room(&builder, most_nodes);
	for (size_t i = chosen->first_experiment; !err && i < end; i++)
		err = add_experiment(&builder, i);
	free(builder.slots);
	if (!err)
		*ret = TAKE(profile);
	return err;
}

static void release(struct profile *profile, size_t metric_count)
{
	for (size_t metric = 0; metric < metric_count; metric++) {
		free(profile->exclusive[metric]);
		free(profile->inclusive[metric]);
	}
	free(profile->exclusive);
	free(profile->inclusive);
	free(profile->totals);
	free(profile->largest);
	vector_deinit(&profile->nodes);
	vector_for_each (nodes, &profile->stack_nodes)
		free(*nodes);
	vector_deinit(&profile->stack_nodes);
	vector_deinit(&profile->order);
	free(profile);
}

void profile_destroy(struct profile *profile)
{
	if (profile)
		release(profile, profile->session->metrics.count);
}

struct placer {
	size_t experiment_count, metric_count; /* it may be destroyed after its session */
	struct builder builder;
	struct resolved **frames; /* by experiment, then by frame; NULL until needed */
	node_id **nodes;	  /* the same by stack; the root for one that is not placed yet */
	struct java_stack **java;
	VECTOR(uint32_t) pending;
};

struct placer *placer_create(const struct session *session)
{
	struct placer *placer = NEW(struct placer);

	placer->builder =
		(struct builder){ profile_create(session), .by_location = true, .slot_bits = 1 };
	placer->experiment_count = session->experiments.count;
	placer->metric_count = session->metrics.count;
	placer->frames = xcalloc(session->experiments.count, sizeof(*placer->frames));
	placer->nodes = xcalloc(session->experiments.count, sizeof(*placer->nodes));
	placer->java = xcalloc(session->experiments.count, sizeof(*placer->java));
	builder_make_room(&placer->builder, FIRST_ROOM);
	return placer;
}

void placer_destroy(struct placer *placer)
{
	if (!placer)
		return;
	for (size_t i = 0; i < placer->experiment_count; i++) {
		free(placer->frames[i]);
		free(placer->nodes[i]);
		free(placer->java[i]);
	}
	free(placer->java);
	free(placer->frames);
	free(placer->nodes);
	vector_deinit(&placer->pending);
	free(placer->builder.slots);
	map_deinit(&placer->builder.lines);
	release(placer->builder.profile, placer->metric_count);
	free(placer);
}

void placer_merge_lines(struct placer *placer)
{
	placer->builder.merges_lines = true;
}

node_id placer_node(struct placer *placer, size_t experiment, uint32_t stack)
{
	struct builder *builder = &placer->builder;
	const struct experiment *data = builder->profile->session->experiments.items[experiment];

	builder->index = experiment;
	if (builder->experiment != data)
		builder->has_openmp = experiment_has_openmp(data);
	builder->experiment = data;
	if (stack == EMPTY_STACK)
		return place_stackless(builder);
	if (!placer->nodes[experiment]) {
		placer->nodes[experiment] = xcalloc(data->stacks.count, sizeof(node_id));
		placer->frames[experiment] = xcalloc(data->frames.count, sizeof(struct resolved));
		placer->java[experiment] = java_stacks(data, builder->profile->session->view_mode);
	}
	builder->java = placer->java[experiment];
	node_id *nodes = placer->nodes[experiment];
	struct resolved *frames = placer->frames[experiment];
	for (uint32_t i = stack; i != EMPTY_STACK && !nodes[i]; i = builder_callers_of(builder, i))
		vector_push(&placer->pending, i);
	while (placer->pending.count) {
		const uint32_t next = placer->pending.items[--placer->pending.count];
		const uint32_t frame = data->stacks.items[next].frame;

		if (frames[frame].function == TOTAL_FUNCTION)
			frames[frame] = builder_resolve(builder, &data->frames.items[frame]);
		nodes[next] = place_stack(builder, frames, nodes, next);
	}
	return place_end(builder, nodes[stack], &frames[data->stacks.items[stack].frame]);
}

const struct profile *placer_profile(const struct placer *placer)
{
	return placer->builder.profile;
}

const uint64_t *profile_inclusive(struct profile *profile, size_t metric)
{
	if (profile->inclusive[metric])
		return profile->inclusive[metric];
	uint64_t *values = xreallocarray(NULL, profile->nodes.count, sizeof(*values));
	memcpy(values, profile->exclusive[metric], profile->nodes.count * sizeof(*values));
	for (size_t i = profile->nodes.count; i-- > 1;)
		values[profile->nodes.items[i].parent] += values[i];
	return profile->inclusive[metric] = values;
}
