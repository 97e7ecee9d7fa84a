#include "config.h"

#include "viewer/analysis/filter/machine.h"

#include <strings.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "viewer/analysis/constructs.h"
#include "viewer/analysis/data/space.h"
#include "viewer/analysis/filter/criteria.h"

static bool may_divide_by_zero(const struct program *program, const struct operation *operation)
{
	return (operation->code == OP_DIVIDE || operation->code == OP_REMAINDER) &&
	       program->operations.items[operation->inputs[1]].code != OP_CONSTANT;
}

struct machine machine_start(const struct program *program, const struct session *session,
			     size_t experiment)
{
	const size_t count = program->operations.count;
	struct machine machine = { program, session, experiment,
				   .values = xcalloc(count, sizeof(*machine.values)) };

	for (size_t i = 0; i < count; i++) {
		const struct operation *operation = &program->operations.items[i];
		const int64_t value = operation->code == OP_EXPERIMENT ? (int64_t)experiment + 1
				      : operation->code == OP_RANK
					      ? session->experiments.items[experiment]->rank
					      : operation->constant;

		for (size_t row = 0; value && row < BLOCK_SIZE; row++)
			machine.values[i][row] = value;
		if (!machine.faults && may_divide_by_zero(program, operation))
			machine.faults = xcalloc(count, sizeof(*machine.faults));
	}
	return machine;
}

void machine_deinit(struct machine *machine)
{
	free(machine->values);
	free(machine->faults);
}

static const struct experiment *experiment_of(const struct machine *machine)
{
	return machine->session->experiments.items[machine->experiment];
}

int kind_find_field(const struct kind *kind, const char *name)
{
	for (size_t i = 0; i < kind->fields.count; i++)
		if (strcasecmp(kind->fields.items[i].name, name) == 0)
			return (int)i;
	return -1;
}

static bool is_in_totals(const struct experiment *experiment, const char *name)
{
	vector_for_each (kind, &experiment->kinds) {
		const int field = kind_find_field(kind, name);

		if (field >= 0 && !(kind->fields.items[field].flags & FIELD_CLASS))
			return false;
	}
	return true;
}

unsigned machine_needs(const struct machine *machine)
{
	unsigned needs = 0;

	vector_for_each (operation, &machine->program->operations) {
		const enum opcode code = operation->code;

		if (code == OP_THREAD || code == OP_LWP || code == OP_PID)
			needs |= NEEDS_THREADS;
		else if (code == OP_CPU)
			needs |= NEEDS_CPUS;
		else if (code == OP_SAMPLE || code == OP_TIME || code == OP_TICKS ||
			 code == OP_DATA_TEST)
			needs |= NEEDS_TIMES | NEEDS_FIELDS; /* one of which is the duration */
		else if (code == OP_FIELD &&
			 !is_in_totals(experiment_of(machine), operation->field))
			needs |= NEEDS_FIELDS;
	}
	return needs;
}

static const interval_set *set_of(const struct machine *machine, const struct operation *operation)
{
	return &operation->sets[operation->set_count > 1 ? machine->experiment : 0];
}

/* @known has the answers for the inputs. */
static int64_t earliest_of(const struct machine *machine, const struct operation *operation,
			   const int64_t *known)
{
	const uint32_t *inputs = operation->inputs;
	const struct operation *a = &machine->program->operations.items[inputs[0]];
	const struct operation *b = &machine->program->operations.items[inputs[1]];

	switch (operation->code) {
	case OP_AND:
		return MAX(known[inputs[0]], known[inputs[1]]);
	case OP_OR:
		return MIN(known[inputs[0]], known[inputs[1]]);
	case OP_GREATER:
	case OP_GREATER_EQUAL:
		return a->code == OP_TIME && b->code == OP_CONSTANT ? b->constant : 0;
	case OP_LESS:
	case OP_LESS_EQUAL:
		return b->code == OP_TIME && a->code == OP_CONSTANT ? a->constant : 0;
	case OP_WITHIN:
		return a->code == OP_TIME && set_of(machine, operation)->count
			       ? set_of(machine, operation)->items[0].first
			       : 0;
	default:
		return 0;
	}
}

int64_t machine_earliest(const struct machine *machine, uint32_t condition)
{
	/* An event that divides by zero must be found, whether it passes or not. */
	if (machine->faults)
		return 0;
	AUTO_FREE int64_t *known = xcalloc((size_t)condition + 1, sizeof(*known));
	for (size_t i = 0; i <= condition; i++)
		known[i] = earliest_of(machine, &machine->program->operations.items[i], known);
	return MAX(known[condition], 0);
}

static void gather(const struct block *block, const uint64_t *column, uint64_t less, int64_t *out)
{
	for (size_t i = 0; i < block->count; i++)
		out[i] = column ? (int64_t)(column[block->rows[i]] - less) : UNKNOWN_VALUE;
}

static void load_field(const struct block *block, const char *name, int64_t *out)
{
	const struct event_batch *batch = block->batch;
	const int field = kind_find_field(batch->kind, name);

	if (field < 0)
		gather(block, NULL, 0, out);
	else
		gather(block, batch->fields[field] ? batch->fields[field] : batch->classes, 0, out);
}

/* The interval may have been changed during the run. */
static void load_ticks(const struct experiment *experiment, const struct block *block,
		       const char *field, int64_t *out)
{
	int64_t intervals[BLOCK_SIZE] = { 0 };

	vector_for_each (setting, &experiment->settings) {
		if (!text_equal(setting->name, "profile timer"))
			continue;
		const double ns = strtod(setting->value, NULL) * NS_PER_MS;
		for (size_t i = 0; ns >= 1 && ns < (double)INT64_MAX && i < block->count; i++)
			if (!intervals[i] || setting->time < block->batch->times[block->rows[i]])
				intervals[i] = (int64_t)ns;
	}
	load_field(block, field, out);
	for (size_t i = 0; i < block->count; i++)
		out[i] = out[i] < 0 || !intervals[i]
				 ? UNKNOWN_VALUE
				 : out[i] / intervals[i] +
					   (out[i] % intervals[i] > (intervals[i] - 1) / 2);
}

static int64_t of_thread(const struct experiment *experiment, enum opcode code, uint64_t id)
{
	if (code == OP_THREAD)
		return id ? (int64_t)id : UNKNOWN_VALUE;
	const struct stored_thread *thread = experiment_thread(experiment, id);
	if (code == OP_LWP)
		return thread ? (int64_t)thread->tid : UNKNOWN_VALUE;
	return (int64_t)(thread && thread->pid ? thread->pid : experiment->run.pid);
}

static void load_thread(const struct experiment *experiment, const struct block *block,
			enum opcode code, int64_t *out)
{
	const uint64_t *threads = block->batch->threads;
	uint64_t thread = 0;
	int64_t value = of_thread(experiment, code, thread);

	for (size_t i = 0, count = block->count; i < count; i++) {
		if (threads[block->rows[i]] != thread) {
			thread = threads[block->rows[i]];
			value = of_thread(experiment, code, thread);
		}
		out[i] = value;
	}
}

/* Time before the first point is the first sample's, and time after the end is the last one's. */
static int64_t sample_at(const struct experiment *experiment, uint64_t time)
{
	const struct point *points = experiment->points.items;
	const size_t count = experiment->points.count;
	const size_t next = BISECT(i, 1, count, points[i].time <= time);

	if (!count)
		return UNKNOWN_VALUE;
	if (next < count)
		return (int64_t)points[next].number;
	return (int64_t)(points[count - 1].number + (points[count - 1].cause != CAUSE_END));
}

static int64_t address_of(const struct experiment *experiment, uint64_t stack)
{
	const struct frame *frame =
		&experiment->frames.items[experiment->stacks.items[stack].frame];

	return frame->object == ARTIFICIAL_OBJECT ? UNKNOWN_VALUE : (int64_t)frame->offset;
}

static void load_stack_test(const struct machine *machine, const struct block *block,
			    const bool *by_node, int64_t *out)
{
	const node_id *nodes =
		machine->session->criteria->paths->tree->stack_nodes.items[machine->experiment];

	for (size_t i = 0; i < block->count; i++)
		out[i] = by_node[nodes[block->batch->stacks[block->rows[i]]]];
}

static void load_data_test(const struct machine *machine, const struct block *block,
			   const bool *by_place, int64_t *out)
{
	const struct data_space *space = machine->session->criteria->data_space;
	const struct data_fields fields = data_fields_of(block->batch->kind);

	memset(out, 0, block->count * sizeof(*out));
	for (size_t i = 0; fields.address >= 0 && i < block->count; i++) {
		const struct data_event event =
			data_event_at(&fields, block->batch, machine->experiment, block->rows[i]);

		out[i] = by_place[data_space_place(space, &event)];
	}
}

static void load_construct(const struct machine *machine, const struct block *block,
			   enum construct_type type, int64_t *out)
{
	for (size_t i = 0; i < block->count; i++)
		out[i] = construct_of(machine->session, type, machine->experiment,
				      (uint32_t)block->batch->stacks[block->rows[i]]);
}

static void run_operation(const struct machine *machine, const struct block *block,
			  const struct operation *operation, int64_t *out)
{
	const struct experiment *experiment = experiment_of(machine);
	const int64_t *a = machine->values[operation->inputs[0]];
	const int64_t *b = machine->values[operation->inputs[1]];
	const size_t count = block->count;

	switch (operation->code) {
	case OP_CONSTANT:
	case OP_EXPERIMENT:
	case OP_RANK:
		break;
	case OP_THREAD:
	case OP_LWP:
	case OP_PID:
		load_thread(experiment, block, operation->code, out);
		break;
	case OP_CPU:
		gather(block, block->batch->cpus, 1, out);
		break;
	case OP_SAMPLE:
		for (size_t i = 0; i < count; i++)
			out[i] = sample_at(experiment, block->starts[i]);
		break;
	case OP_TIME:
		memcpy(out, block->starts, count * sizeof(*out));
		break;
	case OP_ADDRESS:
		for (size_t i = 0; i < count; i++)
			out[i] = address_of(experiment, block->batch->stacks[block->rows[i]]);
		break;
	case OP_OPENMP_REGION:
		load_construct(machine, block, CONSTRUCT_REGION, out);
		break;
	case OP_OPENMP_TASK:
		load_construct(machine, block, CONSTRUCT_TASK, out);
		break;
	case OP_FIELD:
		load_field(block, operation->field, out);
		break;
	case OP_TICKS:
		load_ticks(experiment, block, operation->field, out);
		break;
	case OP_STACK_TEST:
		load_stack_test(machine, block, operation->by_node, out);
		break;
	case OP_DATA_TEST:
		load_data_test(machine, block, operation->by_place, out);
		break;
	case OP_WITHIN:
		for (size_t i = 0; i < count; i++)
			out[i] = intervals_contain(set_of(machine, operation), a[i]);
		break;
	case OP_CHOOSE:
		for (size_t i = 0; i < count; i++)
			out[i] = a[i] ? b[i] : machine->values[operation->inputs[2]][i];
		break;
	default:
		operation_apply(operation->code, a, b, out, count);
	}
}

/* Every operand is computed, so one that C would have skipped must not pass its fault on. */
static uint32_t fault_of(const struct machine *machine, uint32_t index, size_t row)
{
	const struct operation *operation = &machine->program->operations.items[index];
	const enum opcode code = operation->code;
	const uint32_t *inputs = operation->inputs;
	const size_t count = operation_input_count(code);

	if (count && machine->faults[inputs[0]][row])
		return machine->faults[inputs[0]][row];
	const bool first = machine->values[inputs[0]][row];
	if (count < 2 || (code == OP_AND && !first) || (code == OP_OR && first))
		return 0;
	const uint32_t second = inputs[code == OP_CHOOSE && !first ? 2 : 1];
	if (machine->faults[second][row])
		return machine->faults[second][row];
	return (code == OP_DIVIDE || code == OP_REMAINDER) && !machine->values[second][row]
		       ? index + 1
		       : 0;
}

void machine_run(struct machine *machine, const struct block *block)
{
	for (size_t i = 0; i < machine->program->operations.count; i++) {
		run_operation(machine, block, &machine->program->operations.items[i],
			      machine->values[i]);
		for (size_t row = 0; machine->faults && row < block->count; row++)
			machine->faults[i][row] = fault_of(machine, i, row);
	}
}

struct error *machine_check(const struct machine *machine, uint32_t operation, size_t row)
{
	if (!machine->faults || !machine->faults[operation][row])
		return NULL;
	const struct operation *division =
		&machine->program->operations.items[machine->faults[operation][row] - 1];
	return error_at(
		error_new("division by zero for an event of %s", experiment_of(machine)->path),
		division->text, division->place);
}
