#include "config.h"

#include "viewer/analysis/exceptions.h"

#include "collector/base/text.h"
#include "viewer/analysis/scan.h"

struct reading {
	struct exceptions *exceptions;
	const struct experiment *experiment;
	size_t index;
	uint64_t rows;
	struct map indexes; /* of `stacks`, from 1, by node and type */
	VECTOR(struct exception_stack) stacks;
};

static int compare_occurrences(const struct occurrences *a, const struct occurrences *b)
{
	return COMPARE(a->first, b->first) ?: COMPARE(a->order, b->order);
}

static void merge(struct occurrences *into, const struct occurrences *more)
{
	struct occurrences sum = into->count && compare_occurrences(into, more) < 0 ? *into : *more;

	sum.count = into->count + more->count;
	sum.last = MAX(into->last, more->last);
	*into = sum;
}

static void add_event(struct reading *reading, const struct event_batch *batch, size_t row)
{
	const enum fpe_type type = (enum fpe_type)batch->classes[row];
	const node_id node = placer_node(reading->exceptions->placer, reading->index,
					 (uint32_t)batch->stacks[row]);
	const struct stored_thread *thread =
		experiment_thread(reading->experiment, batch->threads[row]);
	struct map_entry *known =
		map_insert(&reading->indexes, (uint64_t)node * FPE_TYPE_COUNT + type);

	if (!known->value) {
		vector_push(&reading->stacks,
			    (struct exception_stack){ .type = type, .node = node });
		known->value = reading->stacks.count;
	}
	merge(&reading->stacks.items[known->value - 1].seen,
	      &(struct occurrences){ 1, batch->times[row], batch->times[row],
				     thread ? thread->tid : 0, reading->rows++ });
}

static bool is_fpe(const struct kind *kind)
{
	return text_equal(kind->name, fpe_kind.name);
}

static void receive(void *context, const struct event_batch *batch)
{
	struct reading *reading = context;

	if (!is_fpe(batch->kind) || !batch->classes || !batch->times)
		return;
	for (size_t row = 0; row < batch->rows; row++) {
		if (batch->classes[row] < FPE_TYPE_COUNT)
			reading->exceptions->totals[batch->classes[row]]++;
		if (batch->classes[row] < FPE_GAP)
			add_event(reading, batch, row);
	}
}

static bool has_kind(const struct experiment *experiment)
{
	vector_for_each (kind, &experiment->kinds)
		if (is_fpe(kind))
			return true;
	return false;
}

static int compare_stacks(const void *left, const void *right)
{
	return compare_occurrences(&((const struct exception_stack *)left)->seen,
				   &((const struct exception_stack *)right)->seen);
}

static void group_by_instruction(struct reading *reading)
{
	struct exceptions *exceptions = reading->exceptions;
	const struct profile *profile = placer_profile(exceptions->placer);
	AUTO_DEINIT(map_deinit) struct map indexes = { 0 };

	if (reading->stacks.count > 1)
		qsort(reading->stacks.items, reading->stacks.count, sizeof(*reading->stacks.items),
		      compare_stacks);
	vector_for_each (stack, &reading->stacks) {
		const uint64_t location = profile->nodes.items[stack->node].location;
		struct map_entry *known =
			map_insert(&indexes, location * FPE_TYPE_COUNT + stack->type);

		if (!known->value) {
			vector_push(&exceptions->sites,
				    (struct exception_site){ .type = stack->type });
			known->value = exceptions->sites.count;
		}

		struct exception_site *site = &exceptions->sites.items[known->value - 1];
		merge(&site->seen, &stack->seen);
		vector_push(&site->stacks, *stack);
	}
}

struct error *exceptions_read(const struct session *session, struct exceptions *ret)
{
	struct reading reading = { .exceptions = ret };
	struct error *err = NULL;

	*ret = (struct exceptions){ .placer = placer_create(session) };
	for (; !err && reading.index < session->experiments.count; reading.index++) {
		reading.experiment = session->experiments.items[reading.index];
		if (!has_kind(reading.experiment))
			continue;
		ret->is_traced = true;
		err = scan_events(session, reading.index, EVENTS_EACH, receive, &reading);
	}
	group_by_instruction(&reading);
	map_deinit(&reading.indexes);
	vector_deinit(&reading.stacks);
	return err;
}

void exceptions_deinit(struct exceptions *exceptions)
{
	vector_for_each (site, &exceptions->sites)
		vector_deinit(&site->stacks);
	vector_deinit(&exceptions->sites);
	if (exceptions->placer)
		placer_destroy(TAKE(exceptions->placer));
}
