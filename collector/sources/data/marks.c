#include "config.h"

#include "collector/sources/data/marks.h"

#include "collector/arch/registers.h"
#include "collector/base/cleanup.h"

enum {
	MAX_FUNCTION_SIZE = 1 << 20,
	MAX_TABLE_ENTRIES = 1 << 16,
	MAX_NEIGHBOURS = 16,
	MAX_ALIGNMENT = 64,
};

struct sweep {
	struct marked_code *code;
	struct tables *tables;
	VECTOR(struct extent) neighbours; /* functions that it jumps into, which may jump back */
	VECTOR(uint64_t) addresses;	  /* that it takes, of what may be jump tables */
	bool has_table_jump;
};

static bool mark_target(struct marked_code *code, uint64_t address, bool follows_access)
{
	if (address - code->start >= code->size)
		return false;
	code->marks[address - code->start] |=
		MARK_TARGET | (follows_access ? MARK_AFTER_ACCESS : 0);
	return true;
}

static bool is_neighbour(const struct sweep *sweep, uint64_t address)
{
	vector_for_each (known, &sweep->neighbours)
		if (extent_has(*known, address))
			return true;
	return false;
}

static bool add_neighbour(struct sweep *sweep, uint64_t address)
{
	struct cfi_fde fde;

	if (is_neighbour(sweep, address) || !tables_find(sweep->tables, address, &fde))
		return false;
	if (sweep->neighbours.count < MAX_NEIGHBOURS && fde.end - fde.start <= MAX_FUNCTION_SIZE)
		vector_push(&sweep->neighbours, (struct extent){ fde.start, fde.end });
	return true;
}

static bool is_constant(const struct reference *reference)
{
	return reference->base == LOAD_BIAS || reference->base == NO_REGISTER;
}

static void note_own(struct sweep *sweep, const struct step_instruction *step,
		     bool follows_epilogue)
{
	const struct reference *taken = step->mode ? &step->memory : &step->source;

	sweep->code->marks[step->address - sweep->code->start] |= MARK_START;
	sweep->has_table_jump |= step->flow == FLOW_TABLE_JUMP && !follows_epilogue;
	if (step->target && step->target - sweep->code->start >= sweep->code->size)
		add_neighbour(sweep, step->target);
	if ((step->mode ? taken->index != NO_REGISTER : step->effect == EFFECT_MOVE) &&
	    is_constant(taken) && (taken->base == LOAD_BIAS || sweep->tables->object->is_fixed))
		vector_push(&sweep->addresses, (uint64_t)taken->displacement);
}

/* Returns whether all of it was decoded. */
static bool sweep_over(struct sweep *sweep, const struct marked_code *part)
{
	struct step_instruction step;
	unsigned since_access = LOOK_PAST + 1;
	bool follows_epilogue = false;

	for (uint64_t at = 0; at < part->size; at += step.size) {
		if (!marked_code_decode(part, at, &step))
			return false;
		since_access = step.mode ? 0 : since_access + 1;
		if (step.target)
			mark_target(sweep->code, step.target, since_access <= LOOK_PAST);
		if (part == sweep->code)
			note_own(sweep, &step, follows_epilogue);
		follows_epilogue = step.written >> REGISTER_SP & 1 && step.flow == FLOW_QUICK;
	}
	return true;
}

/* Entries are distances from the table or, if @is_absolute, addresses. Extra marks do no harm. */
static bool mark_table(struct sweep *sweep, uint64_t table, bool is_absolute)
{
	size_t count = 0;

	for (; count < MAX_TABLE_ENTRIES; count++) {
		const size_t size = is_absolute ? sizeof(uint64_t) : sizeof(int32_t);
		uint64_t entry = 0;

		if (object_read(sweep->tables->object, table + count * size, &entry, size) != size)
			break;
		if (!is_absolute)
			entry = table + (uint64_t)(int32_t)entry;
		/* A case may lie in a cold part, and an impossible one at the very end. */
		if (!mark_target(sweep->code, entry, true) && !is_neighbour(sweep, entry) &&
		    entry != sweep->code->start + sweep->code->size &&
		    (!entry || !add_neighbour(sweep, entry)))
			break;
	}
	return count > 1;
}

static void mark_tables(struct sweep *sweep)
{
	struct marked_code *code = sweep->code;
	bool has_table = false;

	vector_for_each (address, &sweep->addresses) {
		mark_target(code, *address, true);
		has_table |=
			mark_table(sweep, *address, false) || mark_table(sweep, *address, true);
	}
	for (uint64_t at = 0; !has_table && at < code->size; at++)
		code->marks[at] |= MARK_TARGET;
}

static void read_code(struct marked_code *code, const struct object *object, struct extent extent)
{
	*code = (struct marked_code){ .start = extent.start };
	if (extent.end - extent.start > MAX_FUNCTION_SIZE)
		return;
	code->bytes = xcalloc(extent.end - extent.start, 1);
	code->size = object_read(object, extent.start, code->bytes, extent.end - extent.start);
}

void marked_code_init(struct marked_code *code, struct tables *tables, const struct cfi_fde *fde)
{
	struct sweep sweep = { code, .tables = tables };

	read_code(code, tables->object, (struct extent){ fde->start, fde->end });
	code->marks = xcalloc(code->size, 1);
	/* Code that was not decoded may jump anywhere. */
	if (!sweep_over(&sweep, code))
		code->size = 0;
	if (sweep.has_table_jump)
		mark_tables(&sweep);
	/* In assembly, a second entry such as that of mempcpy comes just before what it joins. */
	for (uint64_t gap = 1; gap <= MIN(MAX_ALIGNMENT, fde->start); gap++)
		if (add_neighbour(&sweep, fde->start - gap))
			break;
	vector_for_each (extent, &sweep.neighbours) {
		AUTO_DEINIT(marked_code_deinit) struct marked_code neighbour;

		read_code(&neighbour, tables->object, *extent);
		sweep_over(&sweep, &neighbour);
	}
	vector_deinit(&sweep.neighbours);
	vector_deinit(&sweep.addresses);
}

void marked_code_deinit(struct marked_code *code)
{
	free(code->bytes);
	free(code->marks);
}
