/* What a lane says about itself: its thread, its stacks and the code that they lie in. */
#include "config.h"

#include "collector/sources/trace/image.h"

#include "collector/object/proc_maps.h"
#include "collector/sources/family.h"
#include "collector/sources/stacks.h"

enum {
	MAX_WARNINGS = 64,
};

void lane_destroy(struct lane *lane)
{
	buffer_deinit(&lane->queue);
	buffer_deinit(&lane->stack_bytes);
	vector_deinit(&lane->stacks);
	free(lane);
}

static struct thread *thread_of(const struct lane *lane)
{
	return map_get(&lane->image->tracing->collection->threads, (uint64_t)lane->tid);
}

static const struct map_entry *find_ended(const struct image *image, uint64_t tid)
{
	const struct map *ended = map_get(&image->tracing->ended_threads, (uint64_t)image->pid);

	return ended ? map_find(ended, tid) : NULL;
}

/* A thread may have ended before its first record since a pause or a resume is decoded. */
void lane_follow_pause(struct lane *lane)
{
	const struct thread *thread = thread_of(lane);
	const struct map_entry *ended = find_ended(lane->image, (uint64_t)lane->tid);

	if (thread && thread->process == lane->image->process && thread->id == lane->thread)
		lane->is_paused = thread->is_paused;
	else if (ended && ended->value >> 1 == lane->thread)
		lane->is_paused = ended->value & 1;
}

/* An engine may miss a short thread. */
static uint32_t add_thread(struct process *process, pid_t tid, uint64_t time)
{
	struct thread *thread =
		process->threads.count ? family_thread(process->collection, process->pid, tid, time)
				       : NULL;

	if (thread)
		return thread->id;
	thread = process_add_thread(process, tid, time, "");

	const uint32_t id = thread->id;
	thread_end(thread, time);
	return id;
}

static bool take_thread(struct lane *lane, uint64_t tid, uint64_t time)
{
	const struct image *image = lane->image;
	const struct map_entry *earlier = find_ended(image, tid);

	if (!tid || tid > INT32_MAX)
		return false;
	lane->tid = (pid_t)tid;
	lane->is_paused = false;

	const struct thread *thread = thread_of(lane);
	if (thread && thread->process == image->process && (!earlier || thread->born <= time)) {
		lane->thread = thread->id;
		lane->is_paused = thread->is_paused;
	} else if (earlier) {
		lane->thread = (uint32_t)(earlier->value >> 1);
		lane->is_paused = earlier->value & 1;
	} else {
		lane->thread = thread ? NO_THREAD : add_thread(image->process, lane->tid, time);
	}
	return true;
}

static void take_mapping(struct image *image, const char *line, size_t size)
{
	AUTO_DEINIT(proc_maps_deinit) struct proc_maps maps = { 0 };

	buffer_append(&maps.text, line, strnlen(line, size));
	buffer_append_byte(&maps.text, '\n');
	proc_maps_parse(&maps);
	vector_for_each (parsed, &maps.lines)
		if (parsed->report.start < parsed->report.end)
			address_space_map(image->space, &parsed->report);
}

/* A process that cannot read its own mappings leaves it to us. */
static const struct address_space *space_for(struct image *image, uint64_t address)
{
	return address_space_find(image->space, address) ? image->space : image->process->space;
}

stack_id lane_unknown_stack(const struct lane *lane, uint32_t number)
{
	struct process *process = lane->image->process;
	const stack_id root = stacks_push_artificial(process, EMPTY_STACK, ARTIFICIAL_TRUNCATED);

	return number == TRACE_TRUNCATED_STACK
		       ? root
		       : stacks_push_artificial(process, root, ARTIFICIAL_UNKNOWN);
}

static bool has_room_for_stack(const struct lane *lane)
{
	return !lane->has_lost_stacks && lane->stacks.count < TRACE_MAX_STACKS;
}

static void take_frame(struct lane *lane, uint32_t callers, uint64_t address, bool is_return)
{
	struct image *image = lane->image;

	if (has_room_for_stack(lane))
		vector_push(&lane->stacks,
			    stacks_push_address(image->process, lane_stack(lane, callers),
						space_for(image, address - is_return), address,
						is_return));
}

static bool take_copy(struct lane *lane, const struct trace_stack_copy *copy)
{
	struct buffer *bytes = &lane->stack_bytes;
	const uint64_t address = copy->pc - !!copy->is_return;

	if (copy->size > bytes->size || copy->max_frames - 1 >= MAX_STACK_DEPTH)
		return false;

	struct unwind_input input = {
		.space = space_for(lane->image, address),
		.stack = copy->size ? bytes->data + bytes->size - copy->size : NULL,
		.stack_size = copy->size,
		.is_return = copy->is_return,
	};
	registers_set(&input.registers, REGISTER_PC, copy->pc);
	registers_set(&input.registers, REGISTER_SP, copy->sp);
	registers_set(&input.registers, REGISTER_FP, copy->fp);
	if (has_room_for_stack(lane))
		vector_push(&lane->stacks,
			    address_space_find(input.space, address)
				    ? stacks_capture_callers(lane->image->process, &input,
							     copy->max_frames)
				    : lane_stack(lane, TRACE_TRUNCATED_STACK));
	bytes->size = 0;
	return true;
}

/* Pieces of a copy whose end was lost come before those of the next. */
static void take_stack_bytes(struct buffer *bytes, const void *body, size_t size)
{
	if (bytes->size > (size_t)2 * TRACE_MAX_STACK_COPY) {
		memmove(bytes->data, bytes->data + bytes->size - TRACE_MAX_STACK_COPY,
			TRACE_MAX_STACK_COPY);
		bytes->size = TRACE_MAX_STACK_COPY;
	}
	buffer_append(bytes, body, size);
}

static void take_warning(const struct image *image, const char *body, size_t size)
{
	struct tracing *tracing = image->tracing;
	AUTO_FREE char *text = xstrndup(body, size);
	const uint64_t key = hash_bytes(text, strlen(text));
	const char *path = image->process->executable ? image->process->executable : "";
	const char *slash = strrchr(path, '/');

	if (tracing->warnings.count == MAX_WARNINGS || map_find(&tracing->warnings, key))
		return;
	map_insert(&tracing->warnings, key);
	for (char *next = text; *next; next++)
		if ((unsigned char)*next < ' ' || *next == '\x7f')
			*next = '?';
	collection_message(tracing->collection, SEVERITY_WARNING, "process %d (%s): %s", image->pid,
			   slash ? slash + 1 : path, text);
}

static bool take_record(struct lane *lane, struct trace_header header, const uint64_t *body,
			uint64_t time)
{
	const size_t size = header.words * sizeof(uint64_t);

	switch (header.type) {
	case TRACE_THREAD:
		return header.words == 1 && take_thread(lane, *body, time);
	case TRACE_MAPPING:
		take_mapping(lane->image, (const char *)body, size);
		return true;
	case TRACE_FORGET_STACKS:
		lane->stacks.count = 0;
		return true;
	case TRACE_CALL:
	case TRACE_LEAF:
		if (header.words == 1)
			take_frame(lane, header.stack, *body, header.type == TRACE_CALL);
		return header.words == 1;
	case TRACE_STACK_BYTES:
		take_stack_bytes(&lane->stack_bytes, body, size);
		return true;
	case TRACE_STACK_COPY:
		return size == sizeof(struct trace_stack_copy) &&
		       take_copy(lane, (const struct trace_stack_copy *)body);
	case TRACE_WARNING:
		take_warning(lane->image, (const char *)body, size);
		return true;
	default:
		return false;
	}
}

bool lane_decode_shared(struct lane *lane, struct trace_header header, const void *body,
			uint64_t time)
{
	const bool is_sound = take_record(lane, header, body, time);

	lane->has_lost_stacks |= !is_sound;
	if (lane->has_lost_stacks)
		lane->stacks.count = 0;
	return is_sound;
}
