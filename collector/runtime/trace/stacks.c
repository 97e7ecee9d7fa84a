#include "config.h"

#include "collector/runtime/trace/stacks.h"

#include "collector/arch/registers.h"
#include "collector/runtime/trace/lane.h"
#include "collector/runtime/trace/reported.h"
#include "collector/runtime/trace/steps.h"
#include "collector/runtime/trace/symbols.h"

enum {
	WORD = sizeof(uint64_t),
	ADDRESS_BITS = 56,
};

struct place {
	uint64_t pc, sp, fp;
};

enum outcome {
	WALK_GOES_ON,
	WALK_ENDED,    /* at the outermost frame */
	WALK_REJOINED, /* the previous stack */
	WALK_CUT,
	WALK_STUCK, /* at a frame that the agent may be able to leave */
};

static __attribute__((noinline)) uint32_t define(struct lane *lane, uint32_t callers, uint64_t pc)
{
	struct stacks *stacks = &lane->stacks;
	const uint64_t address = pc & ~EXACT_PC;

	if (callers == NO_STACK)
		return NO_STACK;
	reported_cover(lane, pc & EXACT_PC ? address : address - 1);
	if (!lane_write_shared(lane, pc & EXACT_PC ? TRACE_LEAF : TRACE_CALL, callers, &address,
			       sizeof(address)))
		return NO_STACK;
	cells_add(&stacks->numbers, (struct cell){ pc, callers, stacks->next_number });
	return stacks->next_number++;
}

static inline uint32_t number_of(struct lane *lane, uint32_t callers, uint64_t pc)
{
	if (symbols_is_ours((const void *)(pc & ~EXACT_PC)))
		return callers;

	const struct cell *cell = cells_probe(lane->stacks.numbers, pc, callers);
	return cell->address ? (uint32_t)cell->value : define(lane, callers, pc);
}

static inline union short_step step_at(struct stacks *stacks, uint64_t pc)
{
	const struct cell *cell = cells_probe(stacks->steps, pc, 0);

	if (cell->address)
		return (union short_step){ .bits = cell->value };

	const union short_step step = steps_find(pc);
	cells_add(&stacks->steps, (struct cell){ pc, 0, step.bits });
	return step;
}

/* Fill in the slots of @frame, and return the caller's sp; or 0. */
static inline uint64_t find_slots(struct stacks *stacks, union short_step step,
				  struct new_frame *frame)
{
	uint64_t sp = (step.kind == BY_SP ? frame->sp : frame->fp) + (uint64_t)step.offset;
	uint64_t fp_base = sp;

	frame->uses_fp = step.kind == BY_FP || step.kind == BY_FP_SLOT;
	frame->sp_slot = 0;
	if (step.kind == BY_SIGNAL_FRAME) {
		frame->pc_slot = frame->sp + registers_signal_offset[REGISTER_PC];
		frame->sp_slot = frame->sp + registers_signal_offset[REGISTER_SP];
		frame->fp_slot = frame->sp + registers_signal_offset[REGISTER_FP];
		return readable_word(&stacks->readable, frame->sp_slot, &sp) ? sp : 0;
	}
	if (step.kind == BY_FP_SLOT) {
		fp_base = frame->fp;
		frame->sp_slot = sp;
		if (!readable_word(&stacks->readable, frame->sp_slot, &sp))
			return 0;
	}
	frame->pc_slot = sp - WORD;
	frame->fp_slot = step.saves_fp ? fp_base + (uint64_t)(step.fp_slot * WORD) : 0;
	/* Only a frame that does not count from sp can have its caller on another stack. */
	return sp > frame->sp || (sp < frame->sp && frame->uses_fp) ? sp : 0;
}

/* Describe the frame at @place in @frame, and move @place to its caller. */
static inline enum outcome leave_frame(struct stacks *stacks, struct place *place,
				       struct new_frame *frame)
{
	const union short_step step = step_at(stacks, place->pc);

	if (step.kind == BY_AGENT)
		return WALK_STUCK;
	frame->pc = place->pc;
	frame->sp = place->sp;
	frame->fp = place->fp;
	if (step.kind == BY_NOTHING)
		return WALK_ENDED;
	place->sp = find_slots(stacks, step, frame);
	if (!place->sp || !readable_word(&stacks->readable, frame->pc_slot, &place->pc) ||
	    (frame->fp_slot && !readable_word(&stacks->readable, frame->fp_slot, &place->fp)) ||
	    !place->pc || place->pc >> ADDRESS_BITS)
		return WALK_CUT;
	if (step.kind == BY_SIGNAL_FRAME)
		place->pc |= EXACT_PC;
	return WALK_GOES_ON;
}

/*
 * Whether @place is one of the first *@count known frames, with the same callers. *@count drops to
 * those that may yet be. Proofs are read in the order of a walk, and so only where one would read.
 */
static inline bool rejoins(const struct stacks *stacks, const struct place *place, size_t room,
			   size_t *count)
{
	const struct known_frame *known = stacks->known;

	while (*count && known[*count - 1].sp < place->sp)
		--*count;
	if (!*count || *count > room)
		return false;

	const struct known_frame *frame = &known[*count - 1];
	if (frame->sp != place->sp || frame->pc != place->pc ||
	    (frame->needs_fp && frame->fp != place->fp))
		return false;

	size_t left = frame->proof_count;
#pragma GCC unroll 4
	for (; left; left--)
		if (*stacks->proofs[left - 1].slot != stacks->proofs[left - 1].value)
			break;
	while (left && *count && known[*count - 1].proof_count >= left)
		--*count;
	return !left;
}

/* Make @frame the known one at @index, whose caller is known already. */
static inline void remember(struct stacks *stacks, size_t index, const struct new_frame *frame,
			    uint32_t stack)
{
	size_t count = 0;
	bool needs_fp = false;

	if (index) {
		const struct known_frame *caller = &stacks->known[index - 1];
		struct proof *proofs = stacks->proofs;

		count = caller->proof_count;
		if (caller->needs_fp && frame->fp_slot)
			proofs[count++] = (struct proof){ (void *)frame->fp_slot, caller->fp };
		proofs[count++] = (struct proof){ (void *)frame->pc_slot, caller->pc & ~EXACT_PC };
		if (frame->sp_slot)
			proofs[count++] = (struct proof){ (void *)frame->sp_slot, caller->sp };
		needs_fp = frame->uses_fp || (caller->needs_fp && !frame->fp_slot);
	}
	stacks->known[index] = (struct known_frame){ frame->pc, frame->sp,	 frame->fp,
						     stack,	(uint16_t)count, needs_fp };
}

static __attribute__((noinline)) uint32_t define_by_copy(struct lane *lane, struct place place,
							 size_t max_frames)
{
	const struct trace_stack_copy copy = {
		.pc = place.pc & ~EXACT_PC,
		.sp = place.sp,
		.fp = place.fp,
		.size = readable_extent(&lane->stacks.readable, place.sp, TRACE_MAX_STACK_COPY) /
			WORD * WORD,
		.is_return = !(place.pc & EXACT_PC),
		.max_frames = (uint32_t)max_frames,
	};

	reported_cover(lane, copy.pc - copy.is_return);
	for (size_t done = 0; done < copy.size; done += TRACE_MAX_BODY) {
		const size_t left = copy.size - done;

		if (!lane_write_shared(lane, TRACE_STACK_BYTES, 0, (const void *)(place.sp + done),
				       left < TRACE_MAX_BODY ? left : TRACE_MAX_BODY))
			return NO_STACK;
	}
	return lane_write_shared(lane, TRACE_STACK_COPY, 0, &copy, sizeof(copy))
		       ? lane->stacks.next_number++
		       : NO_STACK;
}

/* Number the first @count frames found, below the first @kept known ones, and keep them too. */
static inline uint32_t number_whole(struct lane *lane, size_t kept, size_t count)
{
	struct stacks *stacks = &lane->stacks;
	uint32_t stack = kept ? stacks->known[kept - 1].stack : TRACE_EMPTY_STACK;

	while (count--) {
		stack = number_of(lane, stack, stacks->found[count].pc);
		if (stack == NO_STACK)
			break;
		remember(stacks, kept++, &stacks->found[count], stack);
	}
	stacks->known_count = (uint32_t)kept;
	return stack;
}

static uint32_t number_part(struct lane *lane, uint32_t stack, size_t count)
{
	while (count-- && stack != NO_STACK)
		stack = number_of(lane, stack, lane->stacks.found[count].pc);
	return stack;
}

static inline uint32_t identify_callers(struct lane *lane, struct place place, size_t limit,
					bool *ret_is_whole)
{
	struct stacks *stacks = &lane->stacks;
	size_t kept = stacks->known_count, count = 0;
	enum outcome outcome = WALK_GOES_ON;

	while (outcome == WALK_GOES_ON) {
		if (count == limit)
			outcome = WALK_CUT;
		else if (rejoins(stacks, &place, limit - count, &kept))
			outcome = WALK_REJOINED;
		else if ((outcome = leave_frame(stacks, &place, &stacks->found[count])) !=
			 WALK_STUCK)
			count++;
	}
	*ret_is_whole = outcome == WALK_REJOINED || outcome == WALK_ENDED;
	if (*ret_is_whole)
		return number_whole(lane, outcome == WALK_REJOINED ? kept : 0, count);
	return number_part(lane,
			   outcome == WALK_CUT ? TRACE_TRUNCATED_STACK
					       : define_by_copy(lane, place, limit - count),
			   count);
}

static void keep_path(struct stacks *stacks, const struct trace_caller *caller, uint32_t depth,
		      uint32_t stack)
{
	const struct known_frame *innermost = &stacks->known[stacks->known_count - 1];
	const uint64_t top = stacks->readable.low + stacks->readable.size;
	struct paths *paths = &stacks->paths;

	if ((paths->depth != depth || paths->top != top) && !paths_clear(paths))
		return;
	paths->depth = depth;
	paths->top = top;
	paths_add(paths, caller, innermost->needs_fp, stacks->proofs, innermost->proof_count,
		  stack);
}

uint32_t stacks_walk(struct lane *lane, const struct trace_caller *caller)
{
	struct readable *readable = &lane->stacks.readable;
	const uint64_t function = (uint64_t)caller->function;
	const struct place place = { caller->pc | (function ? 0 : EXACT_PC), caller->sp,
				     caller->fp };
	const uint32_t asked = trace_control->stack_depth;
	const size_t depth = asked - 1 < MAX_FRAMES ? asked : MAX_FRAMES;

	/* Plain PC sampling asks for no callers, so none are missing. */
	if (depth == 1)
		return number_of(lane, TRACE_EMPTY_STACK, (function ?: caller->pc) | EXACT_PC);
	readable->page = 0;
	if (!readable_is_own(readable, place.sp))
		readable_discover(readable, place.sp);

	bool is_whole;
	uint32_t stack = identify_callers(lane, place, function ? depth - 1 : depth, &is_whole);
	if (function && stack != NO_STACK)
		stack = number_of(lane, stack, function | EXACT_PC);
	if (is_whole && stack != NO_STACK && readable_is_own(readable, place.sp))
		keep_path(&lane->stacks, caller, asked, stack);
	return stack;
}
