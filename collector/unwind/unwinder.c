#include "config.h"

#include "collector/unwind/unwinder.h"

#include "collector/unwind/walk.h"

enum {
	WINDOW_SIZE = 4096 /* a page, so that it is readable either whole or not at all */
};

/* Turns the words that a walk reads beyond the copy into few system calls. */
struct window {
	const struct unwind_input *input;
	uint64_t start;
	size_t size;
	uint8_t bytes[WINDOW_SIZE];
};

struct unwinder {
	uint64_t outer_sp;
	bool has_left_stack;
	struct site_cache sites;
	struct slow_stepper *stepper;
	VECTOR(struct unwound_frame) frames;
	struct window window;
};

struct unwinder *unwinder_create(void)
{
	struct unwinder *unwinder = NEW(struct unwinder);

	unwinder->stepper = slow_stepper_create();
	return unwinder;
}

void unwinder_destroy(struct unwinder *unwinder)
{
	if (!unwinder)
		return;
	site_cache_deinit(&unwinder->sites);
	slow_stepper_destroy(unwinder->stepper);
	vector_deinit(&unwinder->frames);
	free(unwinder);
}

static size_t read_through_window(void *context, uint64_t address, void *out, size_t size)
{
	struct window *window = context;
	const struct unwind_input *input = window->input;
	const uint64_t start = address & -(uint64_t)WINDOW_SIZE, skip = address - start;

	if (start != window->start || !window->size) {
		window->start = start;
		window->size =
			input->read_memory(input->context, start, window->bytes, WINDOW_SIZE);
	}
	if (skip + size > window->size)
		return input->read_memory(input->context, address, out, size);
	memcpy(out, window->bytes + skip, size);
	return size;
}

static void add_frame(struct unwinder *unwinder, const struct walk *walk)
{
	struct unwound_frame frame = { .offset = frame_pc(&walk->frame) };

	if (walk->mapping) {
		frame = (struct unwound_frame){
			.object = walk->mapping->object,
			.offset = walk_offset(walk),
			.function = walk->site.function,
			.note = walk->note,
			.is_return = walk->frame.is_return && !walk->site.is_trampoline,
			.is_guessed = walk->is_guessed,
		};
	}
	/* Beyond the frame of a signal there may be another stack. */
	unwinder->has_left_stack |= unwinder->frames.count && !frame.is_return;
	if (!unwinder->has_left_stack && !frame.is_guessed)
		unwinder->outer_sp = walk->frame.registers.value[REGISTER_SP];
	vector_push(&unwinder->frames, frame);
}

static enum unwind_end walk_stack(struct unwinder *unwinder, struct walk *walk, size_t max_frames)
{
	const bool is_mapped = walk_locate(walk);

	add_frame(unwinder, walk);
	if (!is_mapped)
		return UNWIND_NO_RULE;
	for (;;) {
		enum step step = walk_step(walk);

		if (step == STEP_OUTERMOST)
			return UNWIND_COMPLETE;
		if (unwinder->frames.count >= max_frames)
			return UNWIND_TOO_DEEP;
		if (step == STEP_UNKNOWN_REGISTER &&
		    !registers_has(&walk->frame.registers, REGISTER_FP))
			step = recover_step(walk);
		if (step == STEP_UNREADABLE)
			return UNWIND_SHORT_STACK;
		if (step != STEP_DONE || !walk_locate(walk))
			return UNWIND_NO_RULE;
		add_frame(unwinder, walk);
	}
}

struct tables *unwinder_tables(struct unwinder *unwinder, const struct object *object)
{
	return site_cache_tables(&unwinder->sites, object);
}

void unwinder_walk(struct unwinder *unwinder, const struct unwind_input *input, size_t max_frames,
		   struct unwind_result *ret)
{
	struct stack_memory memory = {
		.copy = input->stack,
		.start = input->registers.value[REGISTER_SP],
		.size = input->stack_size,
		.read = input->read_memory ? read_through_window : NULL,
		.context = &unwinder->window,
	};
	struct walk walk = {
		.sites = &unwinder->sites,
		.stepper = unwinder->stepper,
		.space = input->space,
		.memory = &memory,
		.guide = input->guide,
		.frame.registers = input->registers,
		.frame.is_return = input->is_return,
	};

	unwinder->window.input = input;
	unwinder->window.size = 0;
	unwinder->frames.count = 0;
	unwinder->has_left_stack = false;
	const enum unwind_end end = walk_stack(unwinder, &walk, max_frames);

	*ret = (struct unwind_result){
		.frames = unwinder->frames.items,
		.count = unwinder->frames.count,
		.end = end,
		.outer_sp = unwinder->outer_sp,
		.wanted_address = end == UNWIND_SHORT_STACK ? memory.wanted : 0,
	};
}
