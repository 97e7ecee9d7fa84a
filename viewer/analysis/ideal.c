#include "config.h"

#include "viewer/analysis/ideal.h"

#include "viewer/analysis/blocks.h"
#include "viewer/reader/events.h"
#include "viewer/reader/progress.h"

/* Fewer instructions without code are not worth a warning: PLT stubs before an exec have none. */
#define NOTED_UNREAD_SHARE 0.001
#define NOTED_UNREAD_COUNT 1e5

enum {
	IDEAL_TIME,
	IDEAL_CYCLES,
	IDEAL_FIELD_COUNT,
};

struct ideal {
	struct field_model model; /* first */
	const struct session *session;
	size_t index, first_field;
	bool is_ready;
	VECTOR(struct executed) instructions; /* the first stands for those without code */
	uint32_t *by_frame;
	VECTOR(uint64_t) columns[IDEAL_FIELD_COUNT];
};

static struct experiment *experiment_of(const struct ideal *ideal)
{
	return ideal->session->experiments.items[ideal->index];
}

static uint32_t keep(struct ideal *ideal, const struct machine_op *operation, double cycles)
{
	struct executed kept = { (float)cycles, operation->class, operation->size, operation->loads,
				 .stores = operation->stores };

	memcpy(kept.mnemonic, operation->mnemonic, sizeof(kept.mnemonic));
	vector_push(&ideal->instructions, kept);
	return ideal->instructions.count - 1;
}

static void add_function(struct ideal *ideal, struct module_counts *counts, uint64_t address,
			 struct map *known)
{
	AUTO_DEINIT(block_graph_deinit) struct block_graph graph = { 0 };

	error_destroy(block_graph_init(&graph, ideal->session->symbols, counts, address));
	vector_for_each (instruction, &graph.instructions)
		if (instruction->count)
			map_insert(known, instruction->operation.address)->value =
				keep(ideal, &instruction->operation, instruction->ideal.cycles);
}

/* For code outside every function, or that is entered in the middle of an instruction. */
static uint32_t add_alone(struct ideal *ideal, struct module *module, uint64_t address)
{
	struct cursor code = symbols_code(ideal->session->symbols, module, address);
	const size_t size = MIN(cursor_left(&code), MAX_OPERATION_SIZE);
	operation_list operations = { 0 };
	struct model_cost cost;

	error_destroy(operations_decode(&operations, cursor_slice(&code, size), address));
	const struct machine_op *first = operations.items;
	if (first)
		model_time_path(&first, 1, false, &cost);
	const uint32_t kept = first ? keep(ideal, first, cost.cycles) : 0;
	vector_deinit(&operations);
	return kept;
}

/* Fill @known with the index of each instruction that ran, by address. */
static void add_module(struct ideal *ideal, struct module_counts *counts, struct map *known)
{
	struct symbols *symbols = ideal->session->symbols;
	AUTO_DEINIT(map_deinit) struct map functions = { 0 };

	if (!counts->executions.count || !counts_have_code(counts, symbols))
		return;
	map_for_each (entry, &counts->executions) {
		size_t count;

		if (map_find(known, entry->key))
			continue;
		if (!progress_step("Timing instructions", known->count, counts->executions.count))
			return;
		const struct function_part *parts =
			counts_parts(counts, symbols, entry->key, &count);
		if (count && !map_insert(&functions, parts->function)->value++)
			add_function(ideal, counts, entry->key, known);
		if (!map_find(known, entry->key))
			map_insert(known, entry->key)->value =
				add_alone(ideal, counts->module, entry->key);
	}
}

static void place_module(struct ideal *ideal, const struct module *module, const struct map *known)
{
	const struct experiment *experiment = experiment_of(ideal);
	struct module *const *modules = ideal->session->modules.items[ideal->index];

	for (size_t i = 0; known->count && i < experiment->frames.count; i++) {
		const struct frame *frame = &experiment->frames.items[i];
		const struct map_entry *entry =
			modules[frame->object] == module ? map_find(known, frame->offset) : NULL;

		if (entry)
			ideal->by_frame[i] = entry->value;
	}
}

static void note_unread(struct experiment *experiment, double unread, double all)
{
	if (unread >= NOTED_UNREAD_COUNT && unread >= NOTED_UNREAD_SHARE * all)
		vector_push(
			&experiment->problems,
			experiment_keep(
				experiment,
				xasprintf(
					"the code of %.1f%% of the instructions cannot be read, so their ideal time is the least possible",
					100 * unread / all)));
}

static struct error *prepare(struct field_model *model)
{
	struct ideal *ideal = (struct ideal *)model;
	AUTO_DEINIT(counts_deinit) struct counts counts = { 0 };
	struct error *err =
		ideal->is_ready ? NULL : counts_add(&counts, ideal->session, ideal->index);
	double all = (double)counts.placeless, unread = all;

	if (err || ideal->is_ready)
		return err;
	ideal->instructions.count = 0;
	keep(ideal, &(struct machine_op){ .class = OPERATION_UNKNOWN }, 1.0 / MODEL_ISSUE_WIDTH);
	vector_for_each (module, &counts.modules) {
		AUTO_DEINIT(map_deinit) struct map known = { 0 };

		add_module(ideal, *module, &known);
		place_module(ideal, (*module)->module, &known);
		map_for_each (entry, &(*module)->executions) {
			const struct map_entry *found = map_find(&known, entry->key);

			all += (double)entry->value;
			unread += found && found->value ? 0 : (double)entry->value;
		}
	}
	progress_clear();
	if (progress_is_cancelled())
		return error_new("cancelled");
	note_unread(experiment_of(ideal), unread, all);
	ideal->is_ready = true;
	return NULL;
}

const struct executed *ideal_instruction(const struct experiment *experiment, uint64_t stack)
{
	const struct ideal *ideal = (const struct ideal *)experiment->model;

	return &ideal->instructions
			.items[stack == EMPTY_STACK
				       ? 0
				       : ideal->by_frame[experiment->stacks.items[stack].frame]];
}

/* Most instructions take less than one unit, so what is rounded off goes on to the next row. */
static uint64_t round_carrying(double value, double *carry)
{
	const double sum = MIN(value + *carry, (double)INT64_MAX);
	const uint64_t whole = (uint64_t)(sum + 0.5);

	*carry = sum - (double)whole;
	return whole;
}

static void fill(struct field_model *model, struct event_batch *batch)
{
	struct ideal *ideal = (struct ideal *)model;
	double carries[IDEAL_FIELD_COUNT] = { 0 };

	for (size_t i = 0; i < IDEAL_FIELD_COUNT; i++)
		batch->fields[ideal->first_field + i] =
			vector_reserve(&ideal->columns[i], batch->rows);
	for (size_t row = 0; row < batch->rows; row++) {
		const double cycles =
			(double)batch->fields[COUNT_FIELD_INSTRUCTIONS][row] *
			ideal_instruction(experiment_of(ideal), batch->stacks[row])->cycles;

		ideal->columns[IDEAL_TIME].items[row] =
			cycles > 0 ? round_carrying(model_nanoseconds(cycles), &carries[IDEAL_TIME])
				   : 0;
		ideal->columns[IDEAL_CYCLES].items[row] =
			cycles > 0 ? round_carrying(cycles, &carries[IDEAL_CYCLES]) : 0;
	}
}

static bool has_machine_code(const struct experiment *experiment)
{
	vector_for_each (object, &experiment->objects)
		if (object > experiment->objects.items && object->type == STORED_ELF)
			return true;
	return false;
}

static void add_metric(struct kind *kind, const char *field, enum unit unit,
		       struct stored_metric metric)
{
	metric.field = (int)kind->fields.count;
	metric.classes = UINT64_MAX;
	vector_push(&kind->fields, (struct field){ field, metric.title, unit,
						   .flags = FIELD_SUMMED | FIELD_DERIVED });
	vector_push(&kind->metrics, metric);
}

void ideal_attach(const struct session *session, size_t index)
{
	struct experiment *experiment = session->experiments.items[index];
	const struct kind *counted = experiment_kind_like(experiment, &count_kind);

	if (!experiment_has_counts(experiment) ||
	    counted->fields.count + IDEAL_FIELD_COUNT > KIND_MAX_FIELDS ||
	    !has_machine_code(experiment))
		return;
	struct kind *kind = experiment_kind(experiment, counted->id);
	struct ideal *ideal = NEW(struct ideal);
	*ideal = (struct ideal){ { kind, prepare, fill },
				 session,
				 index,
				 kind->fields.count,
				 .by_frame = xcalloc(experiment->frames.count + 1,
						     sizeof(*ideal->by_frame)) };
	experiment->model = &ideal->model;
	add_metric(kind, "IDEAL", UNIT_NANOSECONDS,
		   (struct stored_metric){ "ideal", "Ideal Time", .flags = METRIC_SHOW_EXCLUSIVE });
	add_metric(kind, "IDEALCYCLES", UNIT_NUMBER,
		   (struct stored_metric){ "idealcycles", .title = "Ideal Cycles" });
	vector_push(
		&experiment->settings,
		(struct setting){
			0, CAVEAT_SETTING "ideal",
			experiment_keep(
				experiment,
				xasprintf(
					"ideal time is that of a %d-wide %g GHz model that never misses",
					MODEL_ISSUE_WIDTH, MODEL_MEGAHERTZ / 1e3)) });
}

void ideal_detach(struct experiment *experiment)
{
	struct ideal *ideal = (struct ideal *)TAKE(experiment->model);

	if (!ideal)
		return;
	for (size_t i = 0; i < IDEAL_FIELD_COUNT; i++)
		vector_deinit(&ideal->columns[i]);
	vector_deinit(&ideal->instructions);
	free(ideal->by_frame);
	free(ideal);
}

bool ideal_is_attached(const struct experiment *experiment)
{
	return experiment->model;
}
