/*
 * Suspects are sought along the paths that led to a stalled instruction. Each has a usual cost,
 * which chooses among them, and a greatest cost, which the stalls that it is blamed for use up.
 */
#include "config.h"

#include "viewer/analysis/blame.h"

#include <math.h>

#define RAREST_PATH 0.02
#define COVERED 0.5	   /* the share of a stall that its culprit must be able to cause */
#define FREQUENT_MISS 0.25 /* of executions */
#define EVEN_BRANCH 0.05   /* the share of its rarer ways */

enum {
	SKID_REACH = 4,	   /* instructions by which a sample may come later still */
	REFILL_REACH = 12, /* those that run slowly after a mispredicted branch */
	SLOW_ACCESS = 4,   /* the stall of each execution at which a miss is suspected unseen */
};

struct cost {
	double usual, most; /* in cycles */
};

/* Of one event. The simulated last level may be far larger than what a program gets of the real. */
static const struct cost miss_costs[MISS_COUNT] = {
	[MISS_READ] = { 20, 300 },  [MISS_READ_LAST] = { 200, 1000 },
	[MISS_WRITE] = { 5, 150 },  [MISS_WRITE_LAST] = { 50, 500 },
	[MISS_FETCH] = { 15, 150 }, [MISS_FETCH_LAST] = { 200, 1000 },
	[MISS_BRANCH] = { 16, 50 },
};

static const struct {
	enum stall_cause cause;
	struct cost cost;
} class_costs[OPERATION_CLASS_COUNT] = {
	[OPERATION_DIVIDE] = { STALL_DIVIDE, { 20, 150 } },
	[OPERATION_FLOAT_DIVIDE] = { STALL_DIVIDE, { 14, 100 } },
	[OPERATION_FLOAT_FUNCTION] = { STALL_DIVIDE, { 80, 400 } },
	[OPERATION_ATOMIC] = { STALL_ATOMIC, { 40, 2000 } },
	[OPERATION_SYSTEM] = { STALL_SERIAL, { 100, 50000 } }, /* cpuid leaves a guest */
	[OPERATION_STRING] = { STALL_STRING, { 1, 50 } },
};

struct suspect {
	uint32_t index;
	enum stall_cause cause;
	double score, most;
	bool is_simulated;
	bool is_unseen; /* a miss that the code allows, and that nothing shows */
};

struct inquiry {
	struct timed_function *function;
	uint32_t victim;
	VECTOR(struct suspect) suspects;
	double (*blamed)[STALL_CAUSE_COUNT]; /* by instruction */
};

bool blame_is_division(const struct machine_op *operation)
{
	return class_costs[operation->class].cause == STALL_DIVIDE;
}

static struct cost cost_of_misses(const struct joined_pc *seen, enum miss first, enum miss last)
{
	struct cost cost = { 0 };

	for (enum miss miss = first; miss <= last; miss++) {
		cost.usual += (double)seen->misses[miss] * miss_costs[miss].usual;
		cost.most += (double)seen->misses[miss] * miss_costs[miss].most;
	}
	return cost;
}

double blame_usual_cycles(const struct timed_function *function, uint32_t index)
{
	const struct block_instruction *instruction = &function->graph.instructions.items[index];
	const struct cost misses =
		cost_of_misses(function->instructions[index].seen, MISS_READ, MISS_WRITE_LAST);

	return 1 + class_costs[instruction->operation.class].cost.usual +
	       misses.usual / MAX((double)instruction->count, 1.0);
}

static void accuse(struct inquiry *inquiry, struct suspect suspect, struct cost cost, double weight)
{
	if (cost.usual * weight <= 0)
		return;
	suspect.score = cost.usual * weight;
	suspect.most = cost.most;
	vector_for_each (known, &inquiry->suspects) {
		if (known->index == suspect.index && known->cause == suspect.cause) {
			known->score += suspect.score;
			return;
		}
	}
	vector_push(&inquiry->suspects, suspect);
}

static struct cost times(struct cost cost, double events)
{
	return (struct cost){ cost.usual * events, cost.most * events };
}

static void consider_memory(struct inquiry *inquiry, uint32_t index, double weight)
{
	const struct timed_function *function = inquiry->function;
	const struct block_instruction *instruction = &function->graph.instructions.items[index];
	const struct machine_op *operation = &instruction->operation;
	const struct joined_pc *seen = function->instructions[index].seen;
	const double count = (double)instruction->count;

	if (function->join->has_cache_misses) {
		struct cost cost = cost_of_misses(seen, MISS_READ, MISS_WRITE_LAST);

		if ((double)seen->misses[MISS_READ] >= FREQUENT_MISS * count)
			cost.most = INFINITY;
		accuse(inquiry, (struct suspect){ index, STALL_DCACHE, .is_simulated = true }, cost,
		       weight);
		accuse(inquiry, (struct suspect){ index, STALL_ICACHE, .is_simulated = true },
		       cost_of_misses(seen, MISS_FETCH, MISS_FETCH_LAST), weight);
		return;
	}
	/* The stack and fixed addresses stay in the cache. */
	if (operation->loads &&
	    operation->address_reads & ~((register_set)1 << REGISTER_STACK_POINTER) &&
	    function->instructions[inquiry->victim].stall >= SLOW_ACCESS * count)
		accuse(inquiry, (struct suspect){ index, STALL_DCACHE, .is_unseen = true },
		       (struct cost){ SLOW_ACCESS * count, INFINITY }, weight);
}

/* How often it did not go its commonest way, which a predictor need not get wrong more often. */
static double rarer_ways(const struct block_graph *graph, const struct block_instruction *branch)
{
	const struct basic_block *block = &graph->blocks.items[branch->block];
	double commonest = 0, leaving = (double)branch->count;

	for (uint32_t i = block->first_edge; i < block->first_edge + block->edge_count; i++) {
		commonest = MAX(commonest, (double)graph->edges.items[i].count);
		leaving -= (double)graph->edges.items[i].count;
	}
	return (double)branch->count - MAX(commonest, leaving);
}

static void consider_branch(struct inquiry *inquiry, uint32_t index, double weight)
{
	const struct timed_function *function = inquiry->function;
	const struct block_instruction *branch = &function->graph.instructions.items[index];
	const enum operation_class class = branch->operation.class;

	if (function->join->has_branch_misses) {
		accuse(inquiry, (struct suspect){ index, STALL_BRANCH, .is_simulated = true },
		       cost_of_misses(function->instructions[index].seen, MISS_BRANCH, MISS_BRANCH),
		       class == OPERATION_STRING ? 0 : weight);
		return;
	}
	if (class != OPERATION_BRANCH && class != OPERATION_JUMP)
		return;
	const double rarer = rarer_ways(&function->graph, branch);
	if (rarer >= EVEN_BRANCH * (double)branch->count &&
	    function->instructions[inquiry->victim].stall >= 2 * rarer)
		accuse(inquiry, (struct suspect){ index, STALL_BRANCH, .is_unseen = true },
		       times(miss_costs[MISS_BRANCH], rarer), weight);
}

static void consider_class(struct inquiry *inquiry, uint32_t index, double weight)
{
	const struct block_instruction *instruction =
		&inquiry->function->graph.instructions.items[index];
	const enum operation_class class = instruction->operation.class;
	const double count = (double)instruction->count;
	const double wait = count * (instruction->ideal.cycles - 1.0 / MODEL_ISSUE_WIDTH);

	/* What limits the model may take a real CPU half as long again. */
	if (class_costs[class].cause)
		accuse(inquiry, (struct suspect){ index, .cause = class_costs[class].cause },
		       times(class_costs[class].cost, count), weight);
	else if (instruction->ideal.limit != LIMIT_ISSUE)
		accuse(inquiry,
		       (struct suspect){ index, .cause = instruction->ideal.limit == LIMIT_UNIT
								 ? STALL_UNIT
								 : STALL_DEPENDENCY },
		       (struct cost){ wait / 4, wait / 2 }, weight);
}

/* @share of the victim's executions came @distance instructions after the one at @index. */
static void search(struct inquiry *inquiry, uint32_t index, unsigned distance, double share)
{
	const struct timed_function *function = inquiry->function;
	const struct block_instruction *instruction = &function->graph.instructions.items[index];
	const struct basic_block *block = &function->graph.blocks.items[instruction->block];

	if (distance > REFILL_REACH || share < RAREST_PATH)
		return;
	if (distance <= SKID_REACH) {
		consider_memory(inquiry, index, ldexp(share, -2 * (int)distance));
		consider_class(inquiry, index, ldexp(share, -2 * (int)distance));
	}
	consider_branch(inquiry, index, share * (1 - distance / (REFILL_REACH + 1.0)));
	if (distance && instruction->operation.class == OPERATION_CALL)
		return;
	if (index != block->first_instruction) {
		search(inquiry, index - 1, distance + 1, share);
		return;
	}
	for (uint32_t i = function->first_arrival[instruction->block];
	     block->count && i < function->first_arrival[instruction->block + 1]; i++) {
		const struct block_edge *edge = &function->arrivals[i];
		double whole = 0;

		/* Damaged counts must not make the paths multiply. */
		for (uint32_t j = function->first_arrival[instruction->block];
		     (double)edge->count >= RAREST_PATH * (double)block->count &&
		     j < function->first_arrival[instruction->block + 1];
		     j++)
			whole += (double)function->arrivals[j].count;
		if (whole > 0)
			search(inquiry, block_last(&function->graph.blocks.items[edge->from]),
			       distance + 1,
			       share * (double)edge->count / MAX(whole, (double)block->count));
	}
}

static bool could_cause(const struct inquiry *inquiry, const struct suspect *suspect)
{
	return suspect->most - inquiry->blamed[suspect->index][suspect->cause] >=
	       COVERED * inquiry->function->instructions[inquiry->victim].stall;
}

/* NULL if none could have done it, or if nothing tells a cache miss from a wrong prediction. */
static const struct suspect *choose(const struct inquiry *inquiry)
{
	const struct suspect *best = NULL;

	vector_for_each (suspect, &inquiry->suspects)
		if (could_cause(inquiry, suspect) && (!best || suspect->score > best->score))
			best = suspect;
	vector_for_each (rival, &inquiry->suspects)
		if (best && best->is_unseen && rival->is_unseen && rival->cause != best->cause &&
		    could_cause(inquiry, rival) && rival->score >= best->score / 8)
			return NULL;
	return best;
}

static int compare_stalls(const void *left, const void *right, void *context)
{
	const struct timed_instruction *instructions = context;
	const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return COMPARE(instructions[b].stall, instructions[a].stall) ?: COMPARE(a, b);
}

void blame_stalls(struct timed_function *function)
{
	const size_t count = function->graph.instructions.count;
	AUTO_FREE uint32_t *victims = xcalloc(count, sizeof(*victims));
	struct inquiry inquiry = { function, .blamed = xcalloc(count, sizeof(*inquiry.blamed)) };
	size_t victim_count = 0;

	for (uint32_t i = 0; i < count; i++)
		if (function->instructions[i].stall > 0)
			victims[victim_count++] = i;
	qsort_r(victims, victim_count, sizeof(*victims), compare_stalls, function->instructions);
	for (size_t i = 0; i < victim_count; i++) {
		struct timed_instruction *victim = &function->instructions[victims[i]];

		inquiry.victim = victims[i];
		inquiry.suspects.count = 0;
		search(&inquiry, victims[i], 0, 1);

		const struct suspect *culprit = choose(&inquiry);
		victim->cause = culprit ? culprit->cause : STALL_UNEXPLAINED;
		victim->culprit = culprit ? culprit->index : victims[i];
		victim->is_simulated = culprit && culprit->is_simulated;
		inquiry.blamed[victim->culprit][victim->cause] += victim->stall;
	}
	vector_deinit(&inquiry.suspects);
	free(inquiry.blamed);
}
