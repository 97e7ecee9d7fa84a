#include "config.h"

#include "viewer/analysis/join.h"

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/format/kind_count.h"
#include "collector/format/kind_counter.h"
#include "viewer/analysis/join_checks.h"
#include "viewer/analysis/scan.h"

#define ASSUMED_RATE 3e9

static const struct {
	const char *kind;
	enum miss miss;
} miss_kinds[] = {
	{ COUNT_KIND_PREFIX "simd1readmiss", MISS_READ },
	{ COUNT_KIND_PREFIX "simllreadmiss", MISS_READ_LAST },
	{ COUNT_KIND_PREFIX "simd1writemiss", MISS_WRITE },
	{ COUNT_KIND_PREFIX "simllwritemiss", MISS_WRITE_LAST },
	{ COUNT_KIND_PREFIX "simi1miss", MISS_FETCH },
	{ COUNT_KIND_PREFIX "simllimiss", MISS_FETCH_LAST },
	{ COUNT_KIND_PREFIX "simbranchmiss", MISS_BRANCH },
	{ COUNT_KIND_PREFIX "simindirectmiss", MISS_BRANCH },
};

/* Of one experiment. */
struct reading {
	struct join *join;
	const struct experiment *experiment;
	const struct kind *timing;
	double cycles_per_ns;
	struct joined_pc *frames; /* by frame, and then one for events without a stack */
	uint64_t retired;
};

static struct joined_pc *leaf_of(const struct reading *reading, uint64_t stack)
{
	return &reading->frames[stack == EMPTY_STACK
					? reading->experiment->frames.count
					: reading->experiment->stacks.items[stack].frame];
}

static void add_clock(struct reading *reading, const struct event_batch *batch)
{
	for (size_t row = 0; batch->classes && row < batch->rows; row++) {
		const struct spent spent = {
			(double)batch->fields[CLOCK_FIELD_DURATION][row] * reading->cycles_per_ns,
			batch->counts ? (double)batch->counts[row] : 1,
		};

		if (batch->classes[row] == STATE_USER)
			spent_add(&leaf_of(reading, batch->stacks[row])->late, spent, 1);
		else if (batch->classes[row] == STATE_SYSTEM)
			spent_add(&reading->join->system, spent, 1);
	}
}

static void add_cycles(struct reading *reading, const struct event_batch *batch)
{
	const uint64_t *cycles = batch->fields[COUNTER_FIELD_COUNT];

	for (size_t row = 0; cycles && batch->classes && row < batch->rows; row++) {
		const uint64_t type = batch->classes[row];
		struct joined_pc *pc = leaf_of(
			reading, type == COUNTER_UNSAMPLED ? EMPTY_STACK : batch->stacks[row]);
		const struct spent spent = { (double)cycles[row],
					     batch->counts ? (double)batch->counts[row] : 1 };

		spent_add(type == COUNTER_PRECISE ? &pc->precise : &pc->late, spent, 1);
	}
}

static void receive_times(void *context, const struct event_batch *batch)
{
	struct reading *reading = context;
	const char *counter = counter_kind_name(batch->kind->name, batch->kind->fields.count);

	if (batch->kind == reading->timing)
		(counter ? add_cycles : add_clock)(reading, batch);
	else if (counter && text_equal(counter, COUNTER_INSTRUCTIONS) &&
		 batch->fields[COUNTER_FIELD_COUNT])
		for (size_t row = 0; row < batch->rows; row++)
			reading->retired += batch->fields[COUNTER_FIELD_COUNT][row];
}

static enum miss miss_of(const struct kind *kind)
{
	for (size_t i = 0; i < ARRAY_SIZE(miss_kinds); i++)
		if (kind->fields.count && text_equal(kind->name, miss_kinds[i].kind))
			return miss_kinds[i].miss;
	return MISS_COUNT;
}

static void receive_counts(void *context, const struct event_batch *batch)
{
	const bool is_count = kind_is(batch->kind, &count_kind);
	const enum miss miss = miss_of(batch->kind);
	const uint64_t *values = batch->fields[is_count ? COUNT_FIELD_INSTRUCTIONS : 0];

	for (size_t row = 0; values && (is_count || miss != MISS_COUNT) && row < batch->rows;
	     row++) {
		struct joined_pc *pc = leaf_of(context, batch->stacks[row]);

		*(is_count ? &pc->executions : &pc->misses[miss]) += values[row];
	}
}

static struct joined_pc *insert(struct join *join, const struct module *module, uint64_t address)
{
	struct map_entry *addresses = map_insert(&join->modules, (uintptr_t)module);

	if (!addresses->pointer)
		addresses->pointer = NEW(struct map);
	struct map_entry *entry = map_insert(addresses->pointer, address);
	if (!entry->value) {
		entry->value = join->pcs.count;
		vector_extend(&join->pcs, join->pcs.count + 1);
	}
	return &join->pcs.items[entry->value];
}

static struct spent all_spent(const struct joined_pc *pc)
{
	return (struct spent){ pc->late.cycles + pc->precise.cycles,
			       pc->late.samples + pc->precise.samples };
}

static bool is_empty(const struct joined_pc *pc)
{
	return !pc->executions && all_spent(pc).samples == 0;
}

/* The counts must be in the join before any times, to tell which of those have none. */
static void merge(const struct reading *reading, size_t index)
{
	static const struct frame unknown = { .offset = ARTIFICIAL_UNKNOWN };
	const struct experiment *experiment = reading->experiment;
	struct join *join = reading->join;

	for (size_t i = 0; i <= experiment->frames.count; i++) {
		const struct joined_pc *seen = &reading->frames[i];
		const struct frame *frame =
			i < experiment->frames.count ? &experiment->frames.items[i] : &unknown;
		struct module *module = join->session->modules.items[index][frame->object];

		if (is_empty(seen))
			continue;
		const function_id id = symbols_resolve(join->session->symbols, module, frame);
		if (symbols_function(join->session->symbols, id)->is_kernel) {
			spent_add(&join->system, all_spent(seen), 1);
			continue;
		}
		/* A stack that ends in a caller has lost the instruction that ran. */
		const bool has_pc =
			module && !(frame->flags & FRAME_RETURN) && frame->offset != MAP_NO_KEY;
		struct joined_pc nowhere = { 0 };
		struct joined_pc *pc = has_pc ? insert(join, module, frame->offset) : &nowhere;

		pc->executions += seen->executions;
		for (size_t miss = 0; miss < MISS_COUNT; miss++)
			pc->misses[miss] += seen->misses[miss];
		spent_add(&pc->late, seen->late, 1);
		spent_add(&pc->precise, seen->precise, 1);
		spent_add(&join->total, all_spent(seen), 1);
		vector_extend(&join->functions, (size_t)id + 1);
		join->functions.items[id].instructions += seen->executions;
		spent_add(&join->functions.items[id].spent, all_spent(seen), 1);
		spent_add(&join->functions.items[id].uncounted, all_spent(seen), !pc->executions);
	}
}

static struct error *read_counts(struct join *join, size_t index)
{
	struct experiment *experiment = join->session->experiments.items[index];

	if (!experiment_is_counted(experiment))
		return NULL;
	AUTO_FREE struct joined_pc *frames = xcalloc(experiment->frames.count + 1, sizeof(*frames));
	struct reading reading = { join, experiment, .frames = frames };
	/* Counts have no times or threads, and apportioned stacks: no filter would fit them. */
	struct error *err = events_read(experiment, EVENTS_SUMMED, receive_counts, &reading);

	vector_for_each (kind, &experiment->kinds) {
		join->has_cache_misses |= miss_of(kind) == MISS_READ;
		join->has_branch_misses |= miss_of(kind) == MISS_BRANCH;
	}
	merge(&reading, index);
	return err;
}

static double choose_rate(struct join *join, const struct reading *reading, double given)
{
	const uint64_t recorded = reading->experiment->run.cpu_rate;
	const enum rate_source source = !kind_is(reading->timing, &clock_kind) ? RATE_COUNTER
					: given > 0			       ? RATE_GIVEN
					: recorded			       ? RATE_RECORDED
									       : RATE_ASSUMED;
	const double rate = given > 0 ? given : recorded ? (double)recorded : ASSUMED_RATE;

	if (source > join->rate_source) {
		join->rate_source = source;
		join->rate = rate;
	}
	return rate;
}

static struct error *read_times(struct join *join, size_t index, double rate, uint64_t *retired)
{
	const struct experiment *experiment = join->session->experiments.items[index];
	struct reading reading = { join, experiment, .timing = experiment_timing(experiment) };

	if (!reading.timing)
		return NULL;
	AUTO_FREE struct joined_pc *frames = xcalloc(experiment->frames.count + 1, sizeof(*frames));
	reading.frames = frames;
	reading.cycles_per_ns = choose_rate(join, &reading, rate) / (double)NS_PER_SECOND;
	struct error *err =
		scan_events(join->session, index, EVENTS_SUMMED, receive_times, &reading);

	merge(&reading, index);
	*retired += reading.retired;
	return err;
}

struct error *join_read(const struct session *session, const struct pairing *pairing, double rate,
			struct join *ret)
{
	struct error *err = NULL;
	uint64_t retired = 0;

	*ret = (struct join){ session, .pairing = *pairing };
	vector_extend(&ret->pcs, 1); /* for what was not seen */
	for (size_t i = 0; !err && i < pairing->counted_count; i++)
		err = read_counts(ret, pairing->first_counted + i);
	for (size_t i = 0; !err && i < pairing->timed_count; i++)
		err = read_times(ret, pairing->first_timed + i, rate, &retired);
	spent_add(&ret->total, ret->system, 1);
	return err ?: join_check(ret, retired);
}

void join_deinit(struct join *join)
{
	map_for_each (entry, &join->modules) {
		map_deinit(entry->pointer);
		free(entry->pointer);
	}
	map_deinit(&join->modules);
	vector_for_each (warning, &join->warnings)
		free(*warning);
	vector_deinit(&join->warnings);
	vector_deinit(&join->functions);
	vector_deinit(&join->pcs);
}

const struct joined_pc *join_at(const struct join *join, const struct module *module,
				uint64_t address)
{
	const struct map *addresses = map_get(&join->modules, (uintptr_t)module);
	const struct map_entry *entry = addresses ? map_find(addresses, address) : NULL;

	return &join->pcs.items[entry ? entry->value : 0];
}
