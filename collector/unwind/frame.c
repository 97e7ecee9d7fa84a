#include "config.h"

#include "collector/unwind/frame.h"

enum {
	WORD = sizeof(uint64_t)
};

bool stack_memory_word(struct stack_memory *memory, uint64_t address, uint64_t *ret)
{
	if (memory->size >= WORD && address - memory->start <= memory->size - WORD) {
		__builtin_memcpy(ret, memory->copy + (address - memory->start), WORD);
		return true;
	}
	if (memory->read && memory->read(memory->context, address, ret, WORD) == WORD)
		return true;
	memory->wanted = address;
	return false;
}

enum step frame_get(const struct frame *frame, struct stack_memory *memory, unsigned number,
		    uint64_t *ret)
{
	if (!registers_has(&frame->registers, number))
		return STEP_UNKNOWN_REGISTER;
	*ret = frame->registers.value[number];
	if (frame->spilled >> number & 1 && !stack_memory_word(memory, *ret, ret))
		return STEP_UNREADABLE;
	return STEP_DONE;
}

static enum step step_out_of_signal(struct frame *frame, struct stack_memory *memory)
{
	const uint64_t context = frame_sp(frame);
	uint64_t pc, sp;

	if (!stack_memory_word(memory, context + registers_signal_offset[REGISTER_PC], &pc) ||
	    !stack_memory_word(memory, context + registers_signal_offset[REGISTER_SP], &sp))
		return STEP_UNREADABLE;
	for (unsigned i = 0; i < REGISTER_COUNT; i++)
		registers_set(&frame->registers, i, context + registers_signal_offset[i]);
	frame->spilled = frame->registers.known;
	frame_set(frame, REGISTER_PC, pc);
	frame_set(frame, REGISTER_SP, sp);
	frame->is_return = false;
	return STEP_DONE;
}

static void restore_preserved(struct frame *frame, const struct rule *rule, uint64_t cfa,
			      uint64_t fp)
{
	const uint64_t sp = frame_sp(frame);

	for (unsigned left = rule->saved; left; left &= left - 1) {
		const unsigned i = (unsigned)__builtin_ctz(left), number = preserved_registers[i];
		const bool from_fp = rule->saved_from_fp >> i & 1;
		const uint64_t slot = (from_fp ? fp : cfa) + (uint64_t)(rule->slots[i] * WORD);

		/* In an epilogue, a slot outside the frame means that the register is restored. */
		if (!frame->is_return && (from_fp || rule->base != REGISTER_SP) &&
		    (slot < sp || (from_fp && slot >= cfa)))
			continue;
		registers_set(&frame->registers, number, slot);
		frame->spilled |= UINT64_C(1) << number;
	}
	frame->registers.known &= PRESERVED_MASK;
	for (unsigned left = rule->lost; left; left &= left - 1)
		frame->registers.known &=
			~(UINT64_C(1) << preserved_registers[__builtin_ctz(left)]);
}

static enum step find_return(const struct frame *frame, const struct rule *rule,
			     struct stack_memory *memory, uint64_t cfa, uint64_t *ret)
{
	if (rule->kind == RULE_RETURN_REGISTER)
		return frame_get(frame, memory, rule->extra, ret);
	/* Only a frame that does not count from sp can have its caller on another stack. */
	if (cfa == frame_sp(frame) ||
	    (cfa < frame_sp(frame) && rule->base == REGISTER_SP && rule->kind != RULE_INDIRECT))
		return STEP_FAILED;
	return stack_memory_word(memory, cfa - WORD, ret) ? STEP_DONE : STEP_UNREADABLE;
}

static enum step step_by_cfa(struct frame *frame, const struct rule *rule,
			     struct stack_memory *memory)
{
	uint64_t cfa, pc, fp = 0;
	enum step step = frame_get(frame, memory, rule->base, &cfa);

	if (step == STEP_DONE && rule->saved_from_fp)
		step = frame_get(frame, memory, REGISTER_FP, &fp);
	if (step != STEP_DONE)
		return step;
	cfa += (uint64_t)rule->offset;
	if (rule->kind == RULE_INDIRECT) {
		if (!stack_memory_word(memory, cfa, &cfa))
			return STEP_UNREADABLE;
		cfa += rule->extra;
	}
	step = find_return(frame, rule, memory, cfa, &pc);
	if (step != STEP_DONE)
		return step;
	restore_preserved(frame, rule, cfa, fp);
	frame_set(frame, REGISTER_PC, pc);
	frame_set(frame, REGISTER_SP, cfa);
	frame->is_return = true;
	return STEP_DONE;
}

enum step frame_step(struct frame *frame, const struct rule *rule, struct stack_memory *memory)
{
	uint64_t result;

	switch (rule->kind) {
	case RULE_OFFSET:
	case RULE_INDIRECT:
	case RULE_RETURN_REGISTER:
		return step_by_cfa(frame, rule, memory);
	case RULE_OUTERMOST:
		return STEP_OUTERMOST;
	case RULE_SIGNAL:
		return step_out_of_signal(frame, memory);
	case RULE_CLONE:
		if (frame_get(frame, memory, REGISTER_RESULT, &result) == STEP_DONE && !result)
			return STEP_OUTERMOST;
		return step_by_cfa(frame, rule, memory);
	default:
		return STEP_FAILED;
	}
}
