#include "config.h"

#include "viewer/analysis/races.h"

#include "viewer/analysis/scan.h"

struct reading {
	struct races *races;
	struct map by_places; /* indexes of races, from 1 */

	/* Of one experiment. */
	size_t experiment;
	const struct kind *kind;
	VECTOR(struct race_trace) reports;
	struct map by_id; /* indexes of those, from 1 */
};

bool races_were_sought(const struct session *session)
{
	vector_for_each (experiment, &session->experiments)
		if (experiment_kind_like(*experiment, &race_kind))
			return true;
	return false;
}

static void take_event(struct reading *reading, const struct event_batch *batch, size_t row)
{
	const uint64_t *const *fields = batch->fields;
	struct map_entry *known = map_insert(&reading->by_id, fields[RACE_FIELD_ID][row]);

	if (!known->value) {
		vector_push(
			&reading->reports,
			(struct race_trace){
				reading->experiment, fields[RACE_FIELD_ID][row],
				fields[RACE_FIELD_ADDRESS][row], fields[RACE_FIELD_MODULE][row],
				fields[RACE_FIELD_OFFSET][row],
				.place = map_get(
					&reading->kind->fields.items[RACE_FIELD_PLACE].value_texts,
					fields[RACE_FIELD_PLACE][row]) });
		known->value = reading->reports.count;
	}
	reading->reports.items[known->value - 1].parts[fields[RACE_FIELD_PART][row]] =
		(struct race_access){ true, fields[RACE_FIELD_TYPE][row],
				      fields[RACE_FIELD_SIZE][row], batch->threads[row],
				      batch->stacks[row] == EMPTY_STACK
					      ? ROOT_NODE
					      : placer_node(reading->races->names.placer,
							    reading->experiment,
							    (uint32_t)batch->stacks[row]) };
}

static void take_batch(void *context, const struct event_batch *batch)
{
	const uint64_t *const *fields = batch->fields;

	for (size_t row = 0; row < batch->rows; row++)
		if (fields[RACE_FIELD_TYPE][row] < RACE_TYPE_COUNT &&
		    fields[RACE_FIELD_PART][row] < RACE_PART_COUNT &&
		    fields[RACE_FIELD_ID][row] != MAP_NO_KEY)
			take_event(context, batch, row);
}

static void take_filtered(void *context, const struct event_batch *batch)
{
	const struct reading *reading = context;

	for (size_t row = 0; row < batch->rows; row++) {
		const struct map_entry *known =
			map_find(&reading->by_id, batch->fields[RACE_FIELD_ID][row]);

		if (known)
			reading->reports.items[known->value - 1].reports = 1;
	}
}

/* The same for all accesses in one line of the program's own code. */
static uint64_t key_of_place(const struct races *races, const struct race_access *access)
{
	const struct profile *profile = placer_profile(races->names.placer);

	if (access->node == ROOT_NODE)
		return 0;

	const struct node *node = &profile->nodes.items[stack_program_node(profile, access->node)];
	const struct location *location =
		symbols_location(profile->session->symbols, node->location);
	const uint64_t words[] = { node->function, location->source.line,
				   location->source.line ? 0 : location->address };
	return hash_bytes(words, sizeof(words));
}

static bool have_same_stacks(const struct race_trace *a, const struct race_trace *b)
{
	const node_id later = a->parts[RACE_LATER].node, earlier = a->parts[RACE_EARLIER].node;

	return (later == b->parts[RACE_LATER].node && earlier == b->parts[RACE_EARLIER].node) ||
	       (later == b->parts[RACE_EARLIER].node && earlier == b->parts[RACE_LATER].node);
}

static void merge(struct reading *reading, const struct race_trace *report)
{
	struct races *races = reading->races;
	const uint64_t a = key_of_place(races, &report->parts[RACE_LATER]);
	const uint64_t b = key_of_place(races, &report->parts[RACE_EARLIER]);
	const uint64_t pair[] = { MIN(a, b), MAX(a, b) };
	struct map_entry *known = map_insert(&reading->by_places, hash_bytes(pair, sizeof(pair)));

	if (!known->value) {
		vector_push(&races->list, (struct race){ .number = races->list.count + 1 });
		known->value = races->list.count;
	}
	if (!report->reports)
		return;

	struct race *race = &races->list.items[known->value - 1];
	race->reports++;
	vector_for_each (trace, &race->traces) {
		if (have_same_stacks(trace, report)) {
			trace->reports++;
			return;
		}
	}
	vector_push(&race->traces, *report);
}

static struct error *read_experiment(struct reading *reading, size_t index)
{
	const struct session *session = reading->races->names.session;
	struct experiment *experiment = session->experiments.items[index];
	const struct kind *kind = experiment_kind_like(experiment, &race_kind);
	const struct event_request request = { EVENTS_EACH, NEEDS_ALL, .only = kind };

	if (!kind)
		return NULL;
	reading->experiment = index;
	reading->kind = kind;

	struct error *err = events_read_some(experiment, &request, take_batch, reading);
	if (!err && reading->reports.count)
		err = scan_whole_events(session, index, kind, take_filtered, reading);
	vector_for_each (report, &reading->reports)
		if (report->parts[RACE_LATER].is_known)
			merge(reading, report);
	vector_deinit(&reading->reports);
	map_deinit(&reading->by_id);
	return err;
}

struct error *races_read(const struct session *session, struct races *ret)
{
	struct reading reading = { .races = ret };
	struct error *err = NULL;
	size_t kept = 0;

	*ret = (struct races){ .names = { session, placer_create(session), .traced = 1 } };
	placer_merge_lines(ret->names.placer);
	for (size_t i = 0; i < session->experiments.count && !err; i++)
		err = read_experiment(&reading, i);
	map_deinit(&reading.by_places);
	vector_for_each (race, &ret->list)
		if (race->reports)
			ret->list.items[kept++] = *race;
	ret->list.count = kept;
	return err;
}

void races_deinit(struct races *races)
{
	vector_for_each (race, &races->list)
		vector_deinit(&race->traces);
	vector_deinit(&races->list);
	lock_report_deinit(&races->names);
}

char *races_variable(struct races *races, const struct race_trace *trace)
{
	const struct lock named = { trace->experiment, trace->address, trace->module, trace->offset,
				    .size = trace->parts[RACE_LATER].size ?: 1 };

	return !trace->module && trace->place ? xstrdup(trace->place)
					      : lock_name(&races->names, &named);
}
