#include "config.h"

#include "collector/sources/openmp/splice.h"

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/sources/stacks.h"

enum origin {
	ORIGIN_UNKNOWN,
	ORIGIN_PROGRAM,
	ORIGIN_SYSTEM, /* code that the runtime may call for itself */
	ORIGIN_RUNTIME,
	ORIGIN_INVOKER, /* the runtime, where it calls through a pointer */
};

void splicer_deinit(struct splicer *splicer)
{
	map_for_each (entry, &splicer->contexts)
		free(entry->pointer);
	map_deinit(&splicer->contexts);
	map_deinit(&splicer->entries);
	map_deinit(&splicer->views);
	map_deinit(&splicer->placed);
	vector_deinit(&splicer->origins);
}

const struct context *splicer_context(struct splicer *splicer, const struct context *wanted)
{
	const size_t size = offsetof(struct context, id);

	for (uint64_t key = hash_bytes(wanted, size);; key = hash_next(key)) {
		struct map_entry *entry = map_insert(&splicer->contexts, key);
		struct context *context = entry->pointer;

		if (!context) {
			context = entry->pointer = NEW(struct context);
			*context = *wanted;
			context->id = (uint32_t)splicer->contexts.count;
		}
		if (!memcmp(context, wanted, size))
			return context;
	}
}

static struct stack_table *table_of(const struct splicer *splicer)
{
	return writer_stacks(splicer->process->writer);
}

static stack_id parent_of(const struct splicer *splicer, stack_id stack)
{
	return stack_table_top(table_of(splicer), stack).parent;
}

static struct stored_frame frame_of(const struct splicer *splicer, stack_id stack)
{
	const struct stack_table *table = table_of(splicer);

	return table->frames.items[stack_table_top(table, stack).frame];
}

/* NULL for the kernel, and for code without a file. */
static const struct object *object_of(const struct splicer *splicer, struct stored_frame frame)
{
	const object_list *objects = &splicer->process->objects;

	return frame.object < objects->count ? objects->items[frame.object] : NULL;
}

/* A body that ends in a jump to memset looks like the runtime's own call, but for this. */
static bool follows_named_call(const struct object *object, uint64_t address)
{
	uint8_t code[6];

	for (size_t i = 0; i < object->segment_count; i++) {
		const struct segment *segment = &object->segments[i];
		const uint64_t at = address - sizeof(code) - segment->offset;

		if (at < segment->file_size &&
		    pread(object->fd, code, sizeof(code), (off_t)(segment->file_offset + at)) ==
			    sizeof(code))
			return code[1] == 0xe8 || (code[0] == 0xff && code[1] == 0x15);
	}
	return true;
}

static enum origin judge(const struct splicer *splicer, struct stored_frame frame)
{
	static const char *const system[] = { "libc.so", "libc-", "libpthread", "libdl", "libm.so",
					      "librt",	 "ld-",	  "libhwloc",	"[vdso]" };
	const struct object *object = object_of(splicer, frame);

	if (!object || stacks_is_ours(object))
		return ORIGIN_SYSTEM;
	if (openmp_is_runtime(object->path))
		return frame.flags & FRAME_RETURN && !follows_named_call(object, frame.offset)
			       ? ORIGIN_INVOKER
			       : ORIGIN_RUNTIME;
	for (size_t i = 0; i < ARRAY_SIZE(system); i++)
		if (text_starts_with(path_base(object->path), system[i]))
			return ORIGIN_SYSTEM;
	return ORIGIN_PROGRAM;
}

static enum origin origin_of(struct splicer *splicer, stack_id stack)
{
	const frame_id frame = stack_table_top(table_of(splicer), stack).frame;

	vector_extend(&splicer->origins, (size_t)frame + 1);
	if (!splicer->origins.items[frame])
		splicer->origins.items[frame] = judge(splicer, frame_of(splicer, stack));
	return splicer->origins.items[frame];
}

static bool is_in_runtime(struct splicer *splicer, stack_id stack)
{
	return origin_of(splicer, stack) >= ORIGIN_RUNTIME;
}

static stack_id find_entry(struct splicer *splicer, stack_id stack)
{
	stack_id entry = EMPTY_STACK, callee = EMPTY_STACK;

	for (; stack && origin_of(splicer, stack) != ORIGIN_PROGRAM;
	     callee = stack, stack = parent_of(splicer, stack)) {
		const struct object *called =
			callee ? object_of(splicer, frame_of(splicer, callee)) : NULL;

		if (!entry && origin_of(splicer, stack) == ORIGIN_INVOKER && called &&
		    !stacks_is_ours(called))
			break;
		if (is_in_runtime(splicer, stack))
			entry = stack;
	}
	return entry;
}

stack_id splicer_entry(struct splicer *splicer, stack_id stack)
{
	struct map_entry *known = map_insert(&splicer->entries, stack);

	if (!known->value)
		known->value = (uint64_t)find_entry(splicer, stack) + 1;
	return (stack_id)(known->value - 1);
}

const char *splicer_starter(struct splicer *splicer, stack_id stack)
{
	const char *runtime = NULL;

	for (; stack; stack = parent_of(splicer, stack))
		if (origin_of(splicer, stack) != ORIGIN_SYSTEM)
			runtime = is_in_runtime(splicer, stack)
					  ? object_of(splicer, frame_of(splicer, stack))->path
					  : NULL;
	return runtime;
}

bool splicer_is_vague(const struct splicer *splicer, stack_id stack)
{
	return frame_of(splicer, stack).object == ARTIFICIAL_OBJECT;
}

/* Push onto @base the frames that @stack has beyond its ancestor @from. */
static stack_id graft(struct splicer *splicer, stack_id base, stack_id from, stack_id stack)
{
	VECTOR(frame_id) frames = { 0 };

	for (; stack != from; stack = parent_of(splicer, stack))
		vector_push(&frames, stack_table_top(table_of(splicer), stack).frame);
	while (frames.count)
		base = stack_table_push(table_of(splicer), base, frames.items[--frames.count]);
	vector_deinit(&frames);
	return base;
}

/*
 * Where in @stack the body of @context begins: after the frames of the runtime that follow its
 * entry. With no body there, just before those. False if it was not entered so.
 */
static bool find_body(struct splicer *splicer, const struct context *context, stack_id stack,
		      stack_id *ret)
{
	const stack_id base = parent_of(splicer, context->entry);
	const stack_id entry = splicer_entry(splicer, stack);
	stack_id last = EMPTY_STACK;

	/* A parent's id is below its child's. */
	for (; stack > base; stack = parent_of(splicer, stack))
		last = !is_in_runtime(splicer, stack) ? EMPTY_STACK : last ?: stack;
	*ret = entry && parent_of(splicer, entry) == base ? base : last;
	return stack == base && last;
}

/* A compiler calls the body of a serial region or task itself, so that is part of the outer one. */
static const struct context *find_running(struct splicer *splicer, const struct context *context,
					  stack_id stack, stack_id *ret_body)
{
	while (context && !(context->entry && find_body(splicer, context, stack, ret_body)))
		context = context->outer;
	return context;
}

static struct map_entry *remembered(struct map *map, const struct context *context,
				    enum openmp_state state, stack_id stack)
{
	return map_insert(map, ((uint64_t)(context ? context->id : 0) * OPENMP_STATE_COUNT + state)
					       << 32 |
				       stack);
}

static stack_id push_link(struct splicer *splicer, stack_id stack, enum link_type type,
			  stack_id target)
{
	struct stack_table *table = table_of(splicer);
	const struct stored_frame link = { (uint64_t)type << LINK_SHIFT | target, ARTIFICIAL_OBJECT,
					   0 };

	const frame_id frame = stack_table_frame(table, link);

	vector_extend(&splicer->process->functions, (size_t)frame + 1);
	return stack_table_push(table, stack, frame);
}

stack_id splicer_view(struct splicer *splicer, const struct context *context, stack_id stack)
{
	struct map_entry *known = remembered(&splicer->views, context, OPENMP_WORK, stack);
	stack_id body = EMPTY_STACK;

	if (known->value)
		return (stack_id)known->value;
	stack = splicer_entry(splicer, stack) ?: stack;
	context = find_running(splicer, context, stack, &body);
	if (context && body == parent_of(splicer, stack))
		stack = context->callers;
	else if (context) /* the link marks where the body begins */
		stack = graft(splicer,
			      push_link(splicer, context->callers, LINK_CALLERS, context->callers),
			      body, stack);
	known->value = stack;
	return stack;
}

static stack_id push_labels(struct splicer *splicer, stack_id stack, const struct context *context)
{
	if (context && context->region)
		stack = push_link(splicer, stack, LINK_REGION, context->region);
	if (context && context->task)
		stack = push_link(splicer, stack, LINK_TASK, context->task);
	return stack;
}

static stack_id push_state(struct splicer *splicer, stack_id stack, enum openmp_state state)
{
	if (state == OPENMP_WORK)
		return stack;
	return stacks_push_artificial(splicer->process, stack, openmp_function_of(state));
}

static stack_id place(struct splicer *splicer, const struct context *context,
		      enum openmp_state state, stack_id stack)
{
	const stack_id entry = splicer_entry(splicer, stack);
	const stack_id end =
		entry ? parent_of(splicer, entry) : stack; /* of the program's frames */
	stack_id body = EMPTY_STACK;
	const struct context *running = find_running(splicer, context, stack, &body);

	if (!running)
		body = entry ? end : parent_of(splicer, stack);

	stack_id placed = push_labels(splicer, body, context);
	if (running || state == OPENMP_IDLE)
		placed = push_link(splicer, placed, LINK_CALLERS,
				   running ? running->callers : EMPTY_STACK);
	placed = push_state(splicer, graft(splicer, placed, body, end), state);
	return graft(splicer, placed, end, stack);
}

stack_id splicer_place(struct splicer *splicer, const struct context *context,
		       enum openmp_state state, stack_id stack)
{
	if (!context && state == OPENMP_WORK)
		return stack;

	struct map_entry *known = remembered(&splicer->placed, context, state, stack);
	if (!known->value)
		known->value = place(splicer, context, state, stack);
	return (stack_id)known->value;
}

stack_id splicer_misplace(struct splicer *splicer, const struct context *context,
			  enum openmp_state state, stack_id stack, stack_id view)
{
	const stack_id end = splicer_is_vague(splicer, stack) ? parent_of(splicer, stack) : stack;
	const stack_id linked =
		push_link(splicer, push_labels(splicer, end, context), LINK_CALLERS, view);

	return graft(splicer, push_state(splicer, linked, state), end, stack);
}
