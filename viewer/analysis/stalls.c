#include "config.h"

#include "viewer/analysis/stalls.h"

#include <math.h>

#include "viewer/analysis/blame.h"
#include "viewer/analysis/noise.h"

/* Among thousands of cold instructions, one or two samples on some are to be expected. */
#define FEWEST_SAMPLES 4

struct error *study_init(struct study *study, const struct session *session,
			 const struct pairing *pairing, double rate)
{
	struct error *err = join_read(session, pairing, rate, &study->join);

	for (size_t i = pairing->first_counted;
	     !err && i < pairing->first_counted + pairing->counted_count; i++)
		if (experiment_is_counted(session->experiments.items[i]))
			err = counts_add(&study->counts, session, i);
	return err;
}

void study_deinit(struct study *study)
{
	join_deinit(&study->join);
	counts_deinit(&study->counts);
}

static double issue_of(const struct block_instruction *instruction)
{
	return (double)instruction->count * MIN(instruction->ideal.cycles, 1.0 / MODEL_ISSUE_WIDTH);
}

/* The model divides as slowly as a fast CPU does, which would hide a cost that is worth ranking. */
static double ideal_of(const struct block_instruction *instruction)
{
	return blame_is_division(&instruction->operation)
		       ? issue_of(instruction)
		       : (double)instruction->count * instruction->ideal.cycles;
}

void timed_sum_add(struct timed_sum *sum, const struct timed_function *function, uint32_t index)
{
	const struct block_instruction *instruction = &function->graph.instructions.items[index];
	const struct timed_instruction *timed = &function->instructions[index];

	spent_add(&sum->spent, timed->spent, 1);
	sum->ideal += timed->ideal;
	sum->issue += issue_of(instruction);
	sum->stall += timed->stall;
	sum->instructions += instruction->count;
	sum->executions = MAX(sum->executions, instruction->count);
}

double timed_sum_cpi(const struct timed_sum *sum, const struct join *join)
{
	const double instructions = (double)sum->instructions;
	const bool is_fine = instructions * join->total.samples >= join->total.cycles;

	return sum->instructions && (is_fine || round(sum->spent.samples) >= FEWEST_SAMPLES)
		       ? sum->spent.cycles / instructions
		       : NAN;
}

static struct timed_sum sum_of(const struct timed_function *function, uint32_t first, size_t count)
{
	struct timed_sum sum = { 0 };

	for (uint32_t i = first; i < first + count; i++)
		timed_sum_add(&sum, function, i);
	return sum;
}

struct timed_sum timed_sum_of_block(const struct timed_function *function, uint32_t block)
{
	const struct basic_block *chosen = &function->graph.blocks.items[block];

	return sum_of(function, chosen->first_instruction, chosen->instruction_count);
}

static void index_arrivals(struct timed_function *function)
{
	const struct block_graph *graph = &function->graph;
	uint32_t *first = xcalloc(graph->blocks.count + 2, sizeof(*first));

	function->first_arrival = first;
	function->arrivals = xcalloc(graph->edges.count + 1, sizeof(*function->arrivals));
	vector_for_each (edge, &graph->edges)
		first[edge->to + 2]++;
	for (size_t i = 2; i < graph->blocks.count + 2; i++)
		first[i] += first[i - 1];
	vector_for_each (edge, &graph->edges)
		function->arrivals[first[edge->to + 1]++] = *edge;
}

/* How likely it is that a sample at the head of a block came by @edge. */
static double arrival_weight(const struct timed_function *function, const struct block_edge *edge)
{
	return (double)edge->count *
	       blame_usual_cycles(function, block_last(&function->graph.blocks.items[edge->from]));
}

/* What came from outside the function stays where it is. */
static void unskid_head(struct timed_function *function, uint32_t number, struct spent late)
{
	const struct basic_block *blocks = function->graph.blocks.items;
	const struct block_edge *first = &function->arrivals[function->first_arrival[number]];
	const struct block_edge *end = &function->arrivals[function->first_arrival[number + 1]];
	double entries = (double)blocks[number].count, whole = 0;

	for (const struct block_edge *edge = first; edge < end; edge++) {
		entries -= (double)edge->count;
		whole += arrival_weight(function, edge);
	}
	entries = whole > 0 ? MAX(entries, 0.0) : 1;
	whole += entries;
	for (const struct block_edge *edge = first; edge < end; edge++)
		spent_add(&function->instructions[block_last(&blocks[edge->from])].spent, late,
			  arrival_weight(function, edge) / whole);
	spent_add(&function->instructions[blocks[number].first_instruction].spent, late,
		  entries / whole);
}

/* An interrupt waits for the oldest instruction to finish, and so shows the one after it. */
static void unskid(struct timed_function *function)
{
	for (uint32_t i = 0; i < function->graph.instructions.count; i++) {
		const struct block_instruction *instruction =
			&function->graph.instructions.items[i];
		const struct joined_pc *seen = function->instructions[i].seen;

		if (!instruction->count)
			continue;
		spent_add(&function->instructions[i].spent, seen->precise, 1);
		if (function->graph.blocks.items[instruction->block].first_instruction != i)
			spent_add(&function->instructions[i - 1].spent, seen->late, 1);
		else if (seen->late.samples > 0)
			unskid_head(function, instruction->block, seen->late);
	}
}

static bool is_beyond_noise(struct spent spent, double ideal)
{
	return round(spent.samples) >= FEWEST_SAMPLES && spent.cycles > ideal &&
	       noise_cannot_reach((uint64_t)round(spent.samples),
				  ideal * spent.samples / spent.cycles);
}

/*
 * Instructions finish in groups, so one gathers its neighbours' samples even at full speed. The
 * stalls of a stretch are therefore cut down to what it takes above its ideal as a whole.
 */
static void cap_stalls(struct timed_function *function, uint32_t first, size_t count)
{
	const struct timed_sum sum = sum_of(function, first, count);
	const double excess =
		is_beyond_noise(sum.spent, sum.ideal) ? sum.spent.cycles - sum.ideal : 0;

	for (size_t i = first; sum.stall > excess && i < first + count; i++)
		function->instructions[i].stall *= excess / sum.stall;
}

static void find_stalls(struct timed_function *function)
{
	for (size_t i = 0; i < function->graph.instructions.count; i++) {
		struct timed_instruction *timed = &function->instructions[i];

		if (is_beyond_noise(timed->spent, timed->ideal))
			timed->stall = timed->spent.cycles - timed->ideal;
	}
	vector_for_each (block, &function->graph.blocks)
		cap_stalls(function, block->first_instruction, block->instruction_count);
	cap_stalls(function, 0, function->graph.instructions.count);
}

struct error *timed_function_init(struct timed_function *function, struct study *study,
				  function_id id)
{
	struct symbols *symbols = study->join.session->symbols;
	const struct function named = *symbols_function(symbols, id);

	*function = (struct timed_function){ &study->join, .id = id };
	if (named.is_inlined)
		return error_new("%s is inlined: its code is in the blocks of its callers",
				 named.name);
	if (!named.module)
		return error_new("%s has no code", named.name);
	struct error *err = block_graph_init(
		&function->graph, symbols, counts_of(&study->counts, named.module), named.address);
	if (err) {
		block_graph_deinit(&function->graph);
		return err;
	}
	function->instructions =
		xcalloc(function->graph.instructions.count, sizeof(*function->instructions));
	for (size_t i = 0; i < function->graph.instructions.count; i++) {
		const struct block_instruction *instruction =
			&function->graph.instructions.items[i];

		function->instructions[i].seen =
			join_at(&study->join, named.module, instruction->operation.address);
		function->instructions[i].ideal = ideal_of(instruction);
	}
	index_arrivals(function);
	unskid(function);
	find_stalls(function);
	blame_stalls(function);
	return NULL;
}

void timed_function_deinit(struct timed_function *function)
{
	block_graph_deinit(&function->graph);
	free(TAKE(function->instructions));
	free(TAKE(function->arrivals));
	free(TAKE(function->first_arrival));
}

struct split timed_function_split(const struct timed_function *function)
{
	const struct timed_sum sum = sum_of(function, 0, function->graph.instructions.count);
	const double rest = MAX(sum.spent.cycles - sum.stall, 0.0);
	/* A function may beat the model, or have had fewer samples than its share. */
	const double scale = sum.ideal > rest ? rest / sum.ideal : 1;
	struct split split = { 0 };

	for (size_t i = 0; i < function->graph.instructions.count; i++) {
		const struct block_instruction *instruction =
			&function->graph.instructions.items[i];
		const struct timed_instruction *timed = &function->instructions[i];
		const enum stall_cause wait =
			instruction->operation.class == OPERATION_STRING ? STALL_STRING
			: instruction->ideal.limit == LIMIT_UNIT	 ? STALL_UNIT
									 : STALL_DEPENDENCY;

		split.ideal[STALL_ISSUE] += scale * issue_of(instruction);
		split.ideal[wait] += scale * (timed->ideal - issue_of(instruction));
		split.cycles[timed->cause] += timed->stall;
	}
	for (size_t cause = 0; cause < STALL_CAUSE_COUNT; cause++)
		split.cycles[cause] += split.ideal[cause];
	split.cycles[STALL_NOISE] = MAX(rest - sum.ideal, 0.0);
	split.cycles[STALL_UNCOUNTED] = MAX(
		join_function(function->join, function->id).spent.cycles - sum.spent.cycles, 0.0);
	return split;
}
