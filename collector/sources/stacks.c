#include "config.h"

#include "collector/sources/stacks.h"

#include "collector/arch/interrupted.h"
#include "collector/base/text.h"
#include "collector/format/ring.h"
#include "collector/sources/collection.h"
#include "collector/sources/freshness.h"
#include "collector/sources/java/frames.h"

uint32_t stacks_write_object(struct writer *writer, struct archiver *archiver,
			     enum archive_mode mode, const struct object *object)
{
	static const enum stored_object_type stored_types[] = {
		[OBJECT_ELF] = STORED_ELF,
		[OBJECT_UNREADABLE] = STORED_UNREADABLE,
		[OBJECT_ANONYMOUS] = STORED_GENERATED,
	};
	AUTO_FREE char *archive = object->type == OBJECT_ELF ? archive_name(object) : NULL;
	const struct stored_object stored = {
		.type = stored_types[object->type],
		.path = object->path,
		.build_id = object->build_id,
		.build_id_size = object->build_id_size,
		.size = object->size,
		.mtime = object->mtime,
		.archive = archive,
	};

	/* The vDSO has no file to fall back on. */
	if (archiver && (mode != ARCHIVE_OFF || object->path[0] == '['))
		archiver_add(archiver, object);
	return writer_add_object(writer, &stored);
}

uint32_t stacks_store_object(struct process *process, const struct object *object)
{
	const struct collection *collection = process->collection;
	const struct map_entry *known = map_find(&process->object_ids, object->index);

	if (known)
		return (uint32_t)known->value;

	const uint32_t id = stacks_write_object(process->writer, collection->archiver,
						collection->settings.archive, object);
	map_insert(&process->object_ids, object->index)->value = id;
	vector_extend(&process->objects, (size_t)id + 1);
	process->objects.items[id] = object;
	return id;
}

/* Only code is in the address space, and an object's data follows its code. */
uint32_t stacks_place_data(struct process *process, uint64_t address, uint64_t *ret_offset)
{
	size_t count;
	const struct mapping *mappings = address_space_mappings(process->space, &count);

	while (count && mappings[count - 1].start > address)
		count--;
	if (!count || address - mappings[count - 1].bias >= mappings[count - 1].object->end)
		return 0;
	*ret_offset = address - mappings[count - 1].bias;
	return stacks_store_object(process, mappings[count - 1].object);
}

void stacks_store_mapped_objects(struct process *process)
{
	size_t count;
	const struct mapping *mappings = address_space_mappings(process->space, &count);

	for (size_t i = 0; i < count; i++)
		if (mappings[i].object->type == OBJECT_ELF)
			stacks_store_object(process, mappings[i].object);
}

stack_id stacks_push(struct process *process, stack_id parent, struct stored_frame frame,
		     uint64_t function)
{
	struct stack_table *table = writer_stacks(process->writer);
	const frame_id id = stack_table_frame(table, frame);

	vector_extend(&process->functions, (size_t)id + 1);
	process->functions.items[id] = function;
	return stack_table_push(table, parent, id);
}

stack_id stacks_push_artificial(struct process *process, stack_id parent,
				enum artificial_function function)
{
	return stacks_push(process, parent, (struct stored_frame){ function, ARTIFICIAL_OBJECT, 0 },
			   0);
}

static stack_id push_unwound(struct process *process, stack_id parent,
			     const struct unwound_frame *frame)
{
	struct stored_frame stored = {
		.offset = frame->offset,
		.flags = stacks_flags_of(frame),
	};
	uint64_t function;

	if (declared_place(process, frame, &stored, &function)) {
		stored.flags |= frame->note ? java_flags(frame) : 0;
		parent = stacks_push(process, parent, stored, function);
		return frame->note ? java_push_methods(process, parent, frame) : parent;
	}
	if (!frame->object)
		return stacks_push_artificial(process, parent, ARTIFICIAL_UNKNOWN);
	stored.object = stacks_store_object(process, frame->object);
	return stacks_push(process, parent, stored, frame->function);
}

/* The stub that finishes an interrupted transfer has no unwind table, and is not the program's. */
static void leave_transfer_stub(struct process *process, struct unwind_input *input)
{
	struct transfer_frame frame;

	if (!transfer_is_waiting(&input->registers, process->transfer_stub) ||
	    access_read_memory(process, input->registers.value[REGISTER_SP], &frame,
			       sizeof(frame)) != sizeof(frame))
		return;
	transfer_unwind(&input->registers, &frame);
	input->stack_size = 0;
}

/* A call that we have injected has no caller in the program. Returns whether @walk is of one. */
static bool end_at_injection(const struct process *process, struct unwind_result *walk)
{
	for (size_t i = 0; i < walk->count && process->stub_object; i++) {
		if (walk->frames[i].object == process->stub_object &&
		    walk->frames[i].offset - process->stub_offset < process->stub_size) {
			walk->count = i;
			walk->end = UNWIND_COMPLETE;
			return true;
		}
	}
	return false;
}

bool stacks_is_ours(const struct object *object)
{
	return object && text_ends_with(object->path, "/" RUNTIME_FILE);
}

static struct captured_stack capture(struct process *process, struct unwind_input *input,
				     bool hides_ours)
{
	const uint32_t depth = process->collection->settings.stack_depth;
	struct unwind_result result;

	input->space = process->space;
	input->guide = (struct code_guide){ java_explain, process };
	leave_transfer_stub(process, input);
	unwinder_walk(process->collection->unwinder, input, depth, &result);
	if (!process->collection->traits.sees_switches && input->read_memory &&
	    freshness_check(process, &result))
		unwinder_walk(process->collection->unwinder, input, depth, &result);

	const bool is_injected = end_at_injection(process, &result);
	/* Plain PC sampling asks for no callers, so none are missing. */
	struct captured_stack stack = {
		.id = EMPTY_STACK,
		.is_truncated = result.end != UNWIND_COMPLETE && depth > 1,
		.is_unknown = !result.frames[0].object,
		.end = result.end,
		.wanted_address = result.wanted_address,
		.inner_sp = input->registers.value[REGISTER_SP],
		.outer_sp = result.outer_sp,
	};
	if (is_injected)
		stack.id = stacks_push_artificial(process, stack.id, ARTIFICIAL_COLLECTOR);
	if (stack.is_truncated)
		stack.id = stacks_push_artificial(process, stack.id, ARTIFICIAL_TRUNCATED);
	for (size_t i = result.count; i-- > 0;) {
		if (hides_ours && i && stacks_is_ours(result.frames[i].object))
			continue;
		stack.id = push_unwound(process, stack.id, &result.frames[i]);
		stack.is_guessed |= result.frames[i].is_guessed;
	}
	return stack;
}

stack_id stacks_capture_callers(struct process *process, const struct unwind_input *input,
				size_t max_frames)
{
	struct unwind_input guided = *input;
	struct unwind_result result;
	stack_id stack = EMPTY_STACK;

	guided.guide = (struct code_guide){ java_explain, process };
	unwinder_walk(process->collection->unwinder, &guided, max_frames, &result);
	if (result.end != UNWIND_COMPLETE)
		stack = stacks_push_artificial(process, stack, ARTIFICIAL_TRUNCATED);
	for (size_t i = result.count; i-- > 0;)
		stack = push_unwound(process, stack, &result.frames[i]);
	return stack;
}

stack_id stacks_push_address(struct process *process, stack_id parent,
			     const struct address_space *space, uint64_t address, bool is_return)
{
	struct unwind_input input = { .space = space, .is_return = is_return };
	struct unwind_result result;

	registers_set(&input.registers, REGISTER_PC, address);
	unwinder_walk(process->collection->unwinder, &input, 1, &result);
	return push_unwound(process, parent, &result.frames[0]);
}

struct captured_stack stacks_capture(struct process *process, struct unwind_input *input)
{
	return capture(process, input, false);
}

struct captured_stack stacks_capture_call(struct process *process, struct unwind_input *input)
{
	return capture(process, input, true);
}

/* Push what @a and @b have in common: the frame, or its function's entry. False if nothing. */
static bool push_shared(struct process *process, stack_id *stack, frame_id a, frame_id b)
{
	const struct stack_table *table = writer_stacks(process->writer);
	const uint64_t function = process->functions.items[a];
	struct stored_frame frame = table->frames.items[a];

	if (a != b) {
		if (!function || function != process->functions.items[b] ||
		    frame.object != table->frames.items[b].object)
			return false;
		frame.offset = function;
		frame.flags &= ~(uint32_t)(FRAME_RETURN | FRAME_GUESSED);
	}
	*stack = stacks_push(process, *stack, frame, function);
	return true;
}

stack_id stacks_shared_callers(struct process *process, stack_id a, stack_id b)
{
	const struct stack_table *table = writer_stacks(process->writer);
	VECTOR(frame_id) inner_a = { 0 }, inner_b = { 0 };

	/* A parent's id is below its child's, so the larger of the two is never the ancestor. */
	while (a != b) {
		const struct stored_stack top = stack_table_top(table, MAX(a, b));

		if (a > b)
			vector_push(&inner_a, top.frame);
		else
			vector_push(&inner_b, top.frame);
		*(a > b ? &a : &b) = top.parent;
	}
	while (inner_a.count && inner_b.count) {
		const frame_id frame_a = inner_a.items[--inner_a.count];
		const frame_id frame_b = inner_b.items[--inner_b.count];

		/* Two places in an interpreter may still be one place in the method that it runs.
		 */
		if (!push_shared(process, &a, frame_a, frame_b) ||
		    (frame_a != frame_b && !(table->frames.items[frame_a].flags & FRAME_HOST)))
			break;
	}
	vector_deinit(&inner_a);
	vector_deinit(&inner_b);
	return a;
}
