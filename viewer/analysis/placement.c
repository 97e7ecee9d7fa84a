#include "config.h"

#include "viewer/analysis/placement.h"

#include "collector/base/text.h"
#include "collector/format/kind_openmp.h"
#include "viewer/analysis/constructs.h"
#include "viewer/reader/progress.h"

enum {
	PREFETCH_DISTANCE = 12 /* in stacks */
};

static size_t first_slot(const struct builder *builder, const struct node *node)
{
	const uint64_t frame = node->location ? node->location : node->function;

	return (frame << 32 | node->parent) * UINT64_C(0x9e3779b97f4a7c15) >>
	       (64 - builder->slot_bits);
}

static node_id *slot_of(const struct builder *builder, const struct node *wanted)
{
	const size_t mask = ((size_t)1 << builder->slot_bits) - 1;
	size_t slot = first_slot(builder, wanted);

	for (; builder->slots[slot]; slot = (slot + 1) & mask) {
		const struct node *node = &builder->profile->nodes.items[builder->slots[slot]];

		if (node->parent == wanted->parent && node->function == wanted->function &&
		    node->location == wanted->location)
			break;
	}
	return &builder->slots[slot];
}

void builder_make_room(struct builder *builder, size_t room)
{
	struct profile *profile = builder->profile;

	builder->room = room;
	vector_reserve(&profile->nodes, room);
	while ((size_t)1 << builder->slot_bits < room + room / 2)
		builder->slot_bits++;
	free(builder->slots);
	builder->slots = xcalloc((size_t)1 << builder->slot_bits, sizeof(*builder->slots));
	for (node_id id = ROOT_NODE + 1; id < profile->nodes.count; id++)
		*slot_of(builder, &profile->nodes.items[id]) = id;
	/* Fresh zeroes, since pages that a metric never touches then cost nothing. */
	for (size_t metric = 0; metric < profile->session->metrics.count; metric++) {
		AUTO_FREE uint64_t *old = profile->exclusive[metric];

		profile->exclusive[metric] = xcalloc(room, sizeof(*old));
		if (profile->totals[metric])
			memcpy(profile->exclusive[metric], old,
			       profile->nodes.count * sizeof(*old));
	}
}

static location_id first_in_line(struct builder *builder, location_id id)
{
	const struct location *location = symbols_location(builder->profile->session->symbols, id);
	const uint64_t parts[] = { location->function, (uintptr_t)location->source.file,
				   location->source.line };

	if (!location->source.line)
		return id;
	struct map_entry *first = map_insert(&builder->lines, hash_bytes(parts, sizeof(parts)));
	first->value = first->value ?: id;
	return first->value;
}

static node_id child_of(struct builder *builder, node_id parent, function_id function,
			location_id location)
{
	if (builder->merges_lines)
		location = first_in_line(builder, location);
	struct profile *profile = builder->profile;
	const struct node child = { .parent = parent,
				    .next_sibling = profile->nodes.items[parent].first_child,
				    .function = function,
				    .location = builder->by_location ? location : 0 };

	/* Inlined calls can make more nodes than there are stacks. */
	if (profile->nodes.count == builder->room)
		builder_make_room(builder, builder->room * 2);
	node_id *slot = slot_of(builder, &child);
	if (!*slot) {
		profile->nodes.items[parent].first_child = *slot = profile->nodes.count;
		vector_push(&profile->nodes, child);
	}
	return *slot;
}

/* The runtime's stand-ins for the functions that it traces. Its own work is in other functions. */
static bool is_wrapper(const struct function *function)
{
	static const char *const own[] = { "on_load", "on_unload", "on_thread_end", "on_signal" };

	if (!object_is_ours(function->object_path))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		if (text_starts_with(function->name, own[i]))
			return false;
	return text_starts_with(function->name, "traced_") ||
	       text_starts_with(function->name, "on_") ||
	       text_starts_with(function->name, "close_descriptor");
}

static struct resolved resolve_native(const struct builder *builder, const struct frame *frame)
{
	const struct session *session = builder->profile->session;
	struct module *module = session->modules.items[builder->index][frame->object];
	struct resolved resolved = { .function = symbols_resolve(session->symbols, module, frame) };

	resolved.is_part = symbols_is_part(module, frame);
	resolved.state = object_rules_state(
		&session->objects,
		symbols_function(session->symbols, resolved.function)->object_path);
	if (resolved.state == OBJECT_HIDE) {
		resolved.is_wrapper =
			is_wrapper(symbols_function(session->symbols, resolved.function));
		return resolved;
	}
	if (builder->by_location || !session->folds_inlines)
		resolved.chain = symbols_locate(session->symbols, module, frame);
	if (session->folds_inlines)
		resolved.chain.count = 1;
	return resolved;
}

static bool merges_bodies(const struct builder *builder)
{
	const struct session *session = builder->profile->session;

	return builder->has_openmp && session->view_mode == VIEW_USER && !builder->by_location &&
	       !session->folds_inlines;
}

struct resolved builder_resolve(const struct builder *builder, const struct frame *frame)
{
	const struct session *session = builder->profile->session;
	struct resolved resolved = resolve_native(builder, frame);

	resolved.is_absent = frame_link(frame);
	if (!builder->has_openmp)
		return resolved;

	const struct function *function = symbols_function(session->symbols, resolved.function);
	if (session->view_mode == VIEW_MACHINE && frame->object == ARTIFICIAL_OBJECT)
		resolved.is_absent |= openmp_is_state_function(frame->offset);
	if (session->view_mode == VIEW_USER && openmp_is_runtime(function->object_path)) {
		resolved.state = OBJECT_HIDE;
		resolved.is_wrapper = true;
	}
	/* Without DWARF, a function that ends in a jump to the runtime is missing from its callers.
	 */
	resolved.is_body = merges_bodies(builder) && construct_is_body(function) &&
			   symbols_location(session->symbols, resolved.chain.first)->source.line;
	return resolved;
}

static const struct frame *frame_of(const struct builder *builder, uint32_t stack)
{
	return &builder->experiment->frames.items[builder->experiment->stacks.items[stack].frame];
}

static bool is_continued(const struct builder *builder, uint32_t stack)
{
	return builder->has_openmp && builder->profile->session->view_mode != VIEW_MACHINE &&
	       frame_link(frame_of(builder, stack)) == LINK_CALLERS;
}

uint32_t builder_callers_of(const struct builder *builder, uint32_t stack)
{
	if (is_continued(builder, stack))
		return frame_target(frame_of(builder, stack));
	return builder->java ? builder->java[stack].callers
			     : builder->experiment->stacks.items[stack].parent;
}

/* In user mode, a function such as <OMP-idle> stands for all that the runtime does beneath it. */
static bool absorbs(const struct builder *builder, node_id node)
{
	const struct profile *profile = builder->profile;

	return builder->has_openmp && profile->session->view_mode == VIEW_USER &&
	       openmp_is_state_function(profile->nodes.items[node].function - FIRST_ARTIFICIAL);
}

/* What an object does within itself goes to the frame by which it was entered. */
static node_id place_folded(struct builder *builder, node_id parent, const struct resolved *frame)
{
	struct symbols *symbols = builder->profile->session->symbols;
	const function_id caller = builder->profile->nodes.items[parent].function;
	const char *outer = symbols_function(symbols, caller)->object_path;
	const char *path = symbols_function(symbols, frame->function)->object_path;

	if (frame->state == OBJECT_API)
		return outer && text_equal(outer, path)
			       ? parent
			       : child_of(builder, parent, frame->function, frame->chain.first);
	const location_id location = symbols_object_location(symbols, path);
	const function_id whole = symbols_location(symbols, location)->function;
	return whole == caller ? parent : child_of(builder, parent, whole, location);
}

static node_id place_inlined(struct builder *builder, node_id node, struct location_chain chain)
{
	const struct symbols *symbols = builder->profile->session->symbols;

	for (location_id id = chain.first + 1; id < chain.first + chain.count; id++) {
		const function_id function = symbols_location(symbols, id)->function;

		if (!merges_bodies(builder) ||
		    !construct_is_body(symbols_function(symbols, function)))
			node = child_of(builder, node, function, id);
	}
	return node;
}

static node_id place_frame(struct builder *builder, node_id parent, const struct resolved *frame)
{
	if (frame->state != OBJECT_SHOW)
		return place_folded(builder, parent, frame);
	return place_inlined(builder,
			     child_of(builder, parent, frame->function, frame->chain.first),
			     frame->chain);
}

static node_id place_tail_caller(struct builder *builder, node_id parent,
				 const struct resolved *caller, function_id callee)
{
	const struct session *session = builder->profile->session;

	if (session->folds_inlines || caller->state != OBJECT_SHOW)
		return parent;
	const struct location_chain chain = symbols_tail_caller(
		session->symbols, caller->chain.first + caller->chain.count - 1, callee);
	const struct resolved lost = {
		.function = symbols_location(session->symbols, chain.first)->function,
		.chain = chain
	};
	return chain.count && lost.function != callee ? place_frame(builder, parent, &lost)
						      : parent;
}

/* `f` calling `f.part.0` is one call. GCC may describe the first half as inlined in `f`. */
static bool continues(const struct resolved *caller, const struct resolved *frame)
{
	return frame->is_part && !caller->is_part && caller->function == frame->function &&
	       caller->chain.count <= 2;
}

/*
 * A large tree is not in the cache, so what later stacks will touch is fetched early, in two steps.
 * The slot is a guess, which is right unless something is inlined or hidden. GCC drops a call that
 * only prefetches, unless it is inlined.
 */
__attribute__((always_inline)) static inline void prefetch_places(const struct builder *builder,
								  const struct resolved *frames,
								  const node_id *nodes,
								  size_t current)
{
	if (current + 2 * (size_t)PREFETCH_DISTANCE >= builder->experiment->stacks.count)
		return;
	const struct stack *soon = &builder->experiment->stacks.items[current + PREFETCH_DISTANCE];
	const struct stack *later = soon + PREFETCH_DISTANCE;
	const struct resolved *frame = &frames[soon->frame];
	const struct node child = { .parent = nodes[soon->parent],
				    .function = frame->function,
				    .location = builder->by_location ? frame->chain.first : 0 };

	__builtin_prefetch(&nodes[later->parent]);
	__builtin_prefetch(&builder->experiment->stacks.items[later->parent]);
	__builtin_prefetch(&builder->profile->nodes.items[child.parent]);
	__builtin_prefetch(&builder->slots[first_slot(builder, &child)]);
}

static node_id place_artificial(struct builder *builder, node_id parent,
				enum artificial_function function)
{
	const struct resolved resolved =
		builder_resolve(builder, &(struct frame){ .offset = function });

	return place_frame(builder, parent, &resolved);
}

static node_id place_jvm_frame(struct builder *builder, node_id parent, enum java_role role)
{
	if (role == JAVA_ABSENT)
		return parent;
	return place_artificial(builder, parent,
				role == JAVA_SYSTEM ? ARTIFICIAL_JVM_SYSTEM
						    : ARTIFICIAL_NO_JAVA_STACK);
}

node_id place_stack(struct builder *builder, const struct resolved *frames, const node_id *nodes,
		    size_t index)
{
	const struct stack *stacks = builder->experiment->stacks.items;
	const struct resolved *frame = &frames[stacks[index].frame];
	uint32_t caller = builder_callers_of(builder, index);

	if (builder->java && builder->java[index].role != JAVA_SHOWN)
		return place_jvm_frame(builder, nodes[caller], builder->java[index].role);
	if (frame->is_absent || absorbs(builder, nodes[caller]))
		return nodes[caller];
	while (caller && frames[stacks[caller].frame].is_absent && !is_continued(builder, caller))
		caller = stacks[caller].parent;
	if (frame->is_wrapper && builder->has_openmp && nodes[caller] != ROOT_NODE)
		return place_tail_caller(builder, nodes[caller], &frames[stacks[caller].frame],
					 frame->function);
	if (frame->is_wrapper)
		return nodes[caller];
	if (frame->is_body && nodes[caller] != ROOT_NODE &&
	    (is_continued(builder, caller) || frames[stacks[caller].frame].is_body))
		return place_inlined(builder, nodes[caller], frame->chain);
	if (caller != EMPTY_STACK && continues(&frames[stacks[caller].frame], frame))
		caller = stacks[caller].parent;
	node_id parent = nodes[caller];
	if (parent != ROOT_NODE)
		parent = place_tail_caller(builder, parent, &frames[stacks[caller].frame],
					   frame->function);
	return place_frame(builder, parent, frame);
}

node_id place_end(struct builder *builder, node_id node, const struct resolved *frame)
{
	if (node == ROOT_NODE)
		return place_frame(builder, node, frame);
	return frame->is_wrapper && !absorbs(builder, node) ? place_folded(builder, node, frame)
							    : node;
}

node_id place_stackless(struct builder *builder)
{
	return place_artificial(builder, ROOT_NODE, ARTIFICIAL_UNKNOWN);
}

node_id *place_stacks(struct builder *builder)
{
	const struct experiment *experiment = builder->experiment;
	const struct stack *stacks = experiment->stacks.items;
	AUTO_FREE struct resolved *frames = xcalloc(experiment->frames.count, sizeof(*frames));
	node_id *nodes = xcalloc(experiment->stacks.count, sizeof(*nodes));
	AUTO_FREE bool *has_events = xcalloc(experiment->stacks.count, sizeof(*has_events));
	bool has_wrappers = false;

	memcpy(has_events, builder->is_used, experiment->stacks.count * sizeof(*has_events));
	for (size_t i = experiment->stacks.count; i-- > 1;)
		builder->is_used[builder_callers_of(builder, i)] |= builder->is_used[i];
	for (size_t i = 1; i < experiment->stacks.count; i++) {
		if (!builder->is_used[i])
			continue;
		prefetch_places(builder, frames, nodes, i);
		struct resolved *frame = &frames[stacks[i].frame];
		const bool is_new = frame->function == TOTAL_FUNCTION;
		if ((is_new || i % 4096 == 0) &&
		    !progress_step("Naming functions", i, experiment->stacks.count))
			break;
		if (is_new)
			*frame = builder_resolve(builder,
						 &experiment->frames.items[stacks[i].frame]);
		nodes[i] = place_stack(builder, frames, nodes, i);
		has_wrappers |= frame->is_wrapper || nodes[i] == ROOT_NODE;
	}
	for (size_t i = 1; has_wrappers && i < experiment->stacks.count; i++)
		if (has_events[i])
			nodes[i] = place_end(builder, nodes[i], &frames[stacks[i].frame]);
	if (has_events[EMPTY_STACK])
		nodes[EMPTY_STACK] = place_stackless(builder);
	return nodes;
}
