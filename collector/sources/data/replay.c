#include "config.h"

#include "collector/sources/data/replay.h"

#include <string.h>

#include "collector/format/kind_data.h"

enum {
	RED_ZONE = 128,
	NEAR_STACK = 4096, /* further from sp, rbp may point to anything */
};

bool replay_address(const struct reference *reference, const struct registers *registers,
		    uint64_t bias, uint64_t *ret)
{
	uint64_t sum = (uint64_t)reference->displacement;

	if (reference->base == LOAD_BIAS) {
		sum += bias;
	} else if (reference->base != NO_REGISTER) {
		if (!registers_has(registers, reference->base))
			return false;
		sum += registers->value[reference->base];
	}
	if (reference->index != NO_REGISTER) {
		if (!registers_has(registers, reference->index))
			return false;
		sum += registers->value[reference->index] * reference->scale;
	}
	*ret = reference->is_narrow ? (uint32_t)sum : sum;
	return true;
}

/* The registers before @step, from those after it. Sums of 64 bits can be taken back. */
static struct registers undo(const struct step_instruction *step, const struct registers *after,
			     uint64_t bias)
{
	struct registers before = *after;
	struct reference source = step->source;
	const bool adds_to_itself = step->effect == EFFECT_MOVE &&
				    source.base == step->destination && step->source_bits == 64 &&
				    !source.is_narrow;
	uint64_t amount;

	before.known &= ~(uint64_t)step->written;
	if (step->sp_change && registers_has(after, REGISTER_SP))
		registers_set(&before, REGISTER_SP,
			      after->value[REGISTER_SP] - (uint64_t)step->sp_change);
	if (adds_to_itself)
		source.base = NO_REGISTER;
	if ((adds_to_itself || step->effect == EFFECT_ADD || step->effect == EFFECT_SUBTRACT) &&
	    step->destination_bits == 64 && !step->source_is_loaded &&
	    registers_has(after, step->destination) &&
	    replay_address(&source, &before, bias, &amount))
		registers_set(&before, step->destination,
			      after->value[step->destination] +
				      (step->effect == EFFECT_SUBTRACT ? amount : -amount));
	return before;
}

/* Only a slot of the function's own frame is read again: other threads may change all else. */
static bool load_slot(const struct step_instruction *step, const struct unwind_input *input,
		      uint64_t address, uint64_t *ret)
{
	const uint64_t sp = input->registers.value[REGISTER_SP], offset = address - sp;
	const size_t size = step->source_bits / 8U;

	*ret = 0;
	if ((step->source.base != REGISTER_SP && step->source.base != REGISTER_FP) ||
	    step->source.index != NO_REGISTER || offset + RED_ZONE > NEAR_STACK)
		return false;
	if (offset < input->stack_size && size <= input->stack_size - offset) {
		memcpy(ret, input->stack + offset, size);
		return true;
	}
	return input->read_memory && input->read_memory(input->context, address, ret, size) == size;
}

static uint64_t cut(uint64_t value, unsigned bits, bool is_signed)
{
	const uint64_t raised = value << (64 - bits);

	return is_signed ? (uint64_t)((int64_t)raised >> (64 - bits)) : raised >> (64 - bits);
}

static uint64_t apply(const struct step_instruction *step, uint64_t old, uint64_t source)
{
	switch (step->effect) {
	case EFFECT_ADD:
		return old + source;
	case EFFECT_SUBTRACT:
		return old - source;
	case EFFECT_AND:
		return old & source;
	case EFFECT_SHIFT_LEFT:
		return old << source % step->destination_bits;
	case EFFECT_SHIFT_RIGHT:
		return cut(old, step->destination_bits, false) >> source % step->destination_bits;
	default:
		return source;
	}
}

/* Add to @after what follows from @before. @input is NULL if memory has been written since. */
static void redo(const struct step_instruction *step, const struct registers *before,
		 struct registers *after, const struct unwind_input *input, uint64_t bias)
{
	const bool is_move = step->effect == EFFECT_MOVE || step->effect == EFFECT_MOVE_SIGNED;
	uint64_t source;

	for (unsigned i = 0; i < REGISTER_PC; i++)
		if (registers_has(before, i) && !(step->written >> i & 1))
			registers_set(after, i, before->value[i]);
	if (!step->effect || registers_has(after, step->destination) ||
	    (!is_move && !registers_has(before, step->destination)) ||
	    !replay_address(&step->source, before, bias, &source) ||
	    (step->source_is_loaded && (!input || !load_slot(step, input, source, &source))))
		return;
	source = cut(source, step->source_bits, step->effect == EFFECT_MOVE_SIGNED);
	registers_set(after, step->destination,
		      cut(apply(step, before->value[step->destination], source),
			  step->destination_bits, false));
}

struct registers replay_before(const struct step_instruction *steps, size_t count, size_t index,
			       const struct unwind_input *input, uint64_t bias)
{
	struct registers states[REPLAY_MAX_STEPS + 1];
	size_t first_after_stores = 0;

	states[count] = input->registers;
	for (size_t i = count; i-- > 0;) {
		states[i] = undo(&steps[i], &states[i + 1], bias);
		if (!first_after_stores && steps[i].mode & ACCESS_WRITES)
			first_after_stores = i + 1;
	}
	for (size_t i = 0; i < index; i++)
		redo(&steps[i], &states[i], &states[i + 1], i >= first_after_stores ? input : NULL,
		     bias);
	return states[index];
}
