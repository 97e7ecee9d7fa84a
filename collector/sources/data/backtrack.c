#include "config.h"

#include "collector/sources/data/backtrack.h"

#include "collector/base/map.h"
#include "collector/sources/data/marks.h"
#include "collector/sources/data/replay.h"

enum {
	OFFSET_BITS = 44,
	MAX_KEPT_BYTES = 32 << 20,
};

/* What is the same for every tick at one pc. */
struct plan {
	bool has_access;
	enum access_status status;
	bool is_under_way; /* the only step is the one at the pc */
	size_t blamed;	   /* of the steps, unless there are none */
	size_t count;
	struct step_instruction *steps; /* those that certainly ran last, in their order */
};

struct backtracker {
	struct unwinder *unwinder;
	struct map functions, plans; /* by key_of() */
	size_t kept_bytes;
};

struct backtracker *backtracker_create(struct unwinder *unwinder)
{
	struct backtracker *backtracker = NEW(struct backtracker);

	backtracker->unwinder = unwinder;
	return backtracker;
}

static void forget(struct backtracker *backtracker)
{
	map_for_each (entry, &backtracker->functions) {
		marked_code_deinit(entry->pointer);
		free(entry->pointer);
	}
	map_for_each (entry, &backtracker->plans)
		free(entry->pointer);
	map_deinit(&backtracker->functions);
	map_deinit(&backtracker->plans);
	backtracker->kept_bytes = 0;
}

void backtracker_destroy(struct backtracker *backtracker)
{
	if (backtracker)
		forget(backtracker);
	free(backtracker);
}

static uint64_t key_of(const struct object *object, uint64_t offset)
{
	return (uint64_t)object->index << OFFSET_BITS | offset;
}

static const struct marked_code *function_at(struct backtracker *backtracker,
					     const struct object *object, uint64_t offset)
{
	struct tables *tables = unwinder_tables(backtracker->unwinder, object);
	struct cfi_fde fde;

	if (!tables || !object_is_intact(object) || !tables_find(tables, offset, &fde))
		return NULL;
	struct marked_code *code = map_get(&backtracker->functions, key_of(object, fde.start));
	if (!code) {
		code = NEW(struct marked_code);
		marked_code_init(code, tables, &fde);
		map_insert(&backtracker->functions, key_of(object, fde.start))->pointer = code;
		backtracker->kept_bytes += 2 * code->size;
	}
	return offset - code->start < code->size && code->marks[offset - code->start] & MARK_START
		       ? code
		       : NULL;
}

/* Go to the instruction before *@at. False if execution does not fall through from one. */
static bool step_back(const struct marked_code *code, uint64_t *at, struct step_instruction *ret)
{
	if (!*at)
		return false;
	do
		--*at;
	while (!(code->marks[*at] & MARK_START));
	return marked_code_decode(code, *at, ret) && ret->flow <= FLOW_BRANCH;
}

/* Whether a memory access may lie just behind @at. *@ret_distance counts the steps to it. */
static bool look_back(const struct marked_code *code, uint64_t at, size_t *ret_distance,
		      bool *ret_crosses)
{
	struct step_instruction step;

	*ret_crosses = false;
	for (*ret_distance = 1; *ret_distance <= LOOK_PAST + 1; ++*ret_distance) {
		*ret_crosses |= (code->marks[at] & MARK_TARGET) != 0;
		if (code->marks[at] & MARK_AFTER_ACCESS)
			return true;
		if (!step_back(code, &at, &step))
			return false;
		if (step.mode || step.flow == FLOW_SLOW)
			return step.mode;
	}
	return false;
}

static struct plan *plan_of(struct plan head, const struct step_instruction *steps)
{
	struct plan *plan = xcalloc(1, sizeof(*plan) + head.count * sizeof(*steps));

	*plan = head;
	plan->steps = (struct step_instruction *)(plan + 1);
	if (steps)
		memcpy(plan->steps, steps, head.count * sizeof(*steps));
	return plan;
}

static struct plan *make_plan(const struct marked_code *code, uint64_t offset)
{
	struct step_instruction steps[REPLAY_MAX_STEPS], *end = steps + REPLAY_MAX_STEPS;
	struct plan plan = { true, .status = ACCESS_NO_CODE };
	uint64_t at = code ? offset - code->start : 0;
	size_t distance;
	bool crosses;

	if (!code || !marked_code_decode(code, at, steps))
		return plan_of(plan, NULL);
	if (steps->is_repeated && steps->mode)
		return plan_of((struct plan){ true, steps->status, true, .count = 1 }, steps);
	plan.has_access = look_back(code, at, &distance, &crosses);
	plan.status = ACCESS_BRANCH_TARGET;
	if (!plan.has_access || crosses)
		return plan_of(plan, NULL);
	while (plan.count < REPLAY_MAX_STEPS && !(code->marks[at] & MARK_TARGET) &&
	       step_back(code, &at, end - plan.count - 1))
		plan.count++;
	plan.blamed = plan.count - distance;
	plan.status = (end - distance)->status;
	return plan_of(plan, end - plan.count);
}

static const struct plan *plan_at(struct backtracker *backtracker, const struct object *object,
				  uint64_t offset)
{
	struct plan *plan = map_get(&backtracker->plans, key_of(object, offset));

	if (plan)
		return plan;
	if (backtracker->kept_bytes > MAX_KEPT_BYTES)
		forget(backtracker);
	plan = make_plan(function_at(backtracker, object, offset), offset);
	map_insert(&backtracker->plans, key_of(object, offset))->pointer = plan;
	backtracker->kept_bytes += sizeof(*plan) + plan->count * sizeof(*plan->steps);
	return plan;
}

bool backtracker_find(struct backtracker *backtracker, const struct unwind_input *input,
		      struct data_access *ret)
{
	const uint64_t pc = input->registers.value[REGISTER_PC];
	const struct mapping *mapping = address_space_find(input->space, pc);

	*ret = (struct data_access){ pc, .status = ACCESS_NO_CODE };
	if (!mapping || mapping->object->type != OBJECT_ELF || (pc - mapping->bias) >> OFFSET_BITS)
		return true;
	const struct plan *plan = plan_at(backtracker, mapping->object, pc - mapping->bias);
	ret->status = plan->status;
	if (!plan->count)
		return plan->has_access;

	const struct step_instruction *step = &plan->steps[plan->blamed];
	ret->pc = step->address + mapping->bias;
	ret->mode = step->mode;
	if (ret->status != ACCESS_EXACT)
		return true;

	const struct registers before = plan->is_under_way
						? input->registers
						: replay_before(plan->steps, plan->count,
								plan->blamed, input, mapping->bias);
	struct reference beyond_base = step->memory;
	beyond_base.base = NO_REGISTER;
	if (step->memory.base < REGISTER_PC && !plan->is_under_way &&
	    replay_address(&beyond_base, &before, mapping->bias, &ret->offset))
		ret->base = step->memory.base + 1U;
	if (!replay_address(&step->memory, &before, mapping->bias, &ret->address))
		ret->status = ACCESS_OVERWRITTEN;
	return true;
}
