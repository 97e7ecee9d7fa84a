#include "config.h"

#include "collector/count/flow.h"

#include "collector/control/settings.h"

enum {
	/* Shares below this part of the total are not split further, which bounds the stacks. */
	RESOLUTION = 20000,
};

/* Where a function's cost goes: into a callee, or it ends at the row's place. */
struct outlet {
	const uint64_t *row;
	uint64_t amount, left;
	bool is_end;
};

/* What reaches a function through one stack. */
struct inlet {
	stack_id stack;
	uint32_t depth;
	uint64_t amount;
};

struct node {
	VECTOR(struct outlet) outlets;
	VECTOR(struct inlet) inlets;
	size_t next; /* the outlet that the search is at */
	enum {
		UNSEEN,
		ON_PATH,
		DONE
	} state;
	uint64_t guide_in, calls_beneath;
};

struct flow {
	const struct callgrind *profile;
	const struct flow_sink *sink;
	struct node *nodes;
	VECTOR(struct node *) order; /* callees first */
	VECTOR(struct node *) path;
	uint64_t grain;
};

static uint64_t share(uint64_t amount, uint64_t part, uint64_t whole)
{
	return whole ? (uint64_t)((unsigned __int128)amount * part / whole) : 0;
}

static uint64_t capped_sum(uint64_t a, uint64_t b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

static struct node *callee(const struct flow *flow, const struct outlet *outlet)
{
	return &flow->nodes[outlet->row[ROW_TARGET_NODE]];
}

static struct outlet *followed(const struct node *node)
{
	return &node->outlets.items[node->next];
}

/* What goes round a cycle was counted on entering it. Take that out, which opens the cycle. */
static void cancel_cycle(struct flow *flow, const struct node *head)
{
	size_t first = flow->path.count;
	uint64_t least = UINT64_MAX;

	do {
		first--;
		least = MIN(least, followed(flow->path.items[first])->amount);
	} while (flow->path.items[first] != head);
	for (size_t i = first; i < flow->path.count; i++)
		followed(flow->path.items[i])->amount -= least;
	while (followed(flow->path.items[first])->amount)
		first++;
	while (flow->path.count > first + 1)
		flow->path.items[--flow->path.count]->state = UNSEEN;
}

static void enter(struct flow *flow, struct node *node)
{
	node->state = ON_PATH;
	vector_push(&flow->path, node);
}

static void search(struct flow *flow, struct node *root)
{
	for (enter(flow, root); flow->path.count;) {
		struct node *node = vector_last(&flow->path);

		if (node->next == node->outlets.count) {
			node->state = DONE;
			vector_push(&flow->order, node);
			flow->path.count--;
			continue;
		}

		const struct outlet *outlet = followed(node);
		struct node *target = callee(flow, outlet);
		if (outlet->is_end || !outlet->amount || target->state == DONE)
			node->next++;
		else if (target->state == ON_PATH)
			cancel_cycle(flow, target);
		else
			enter(flow, target);
	}
}

static void add_outlet(struct flow *flow, const uint64_t *row, uint64_t amount, bool is_end)
{
	if (amount)
		vector_push(&flow->nodes[row[ROW_NODE]].outlets,
			    (struct outlet){ .row = row, .amount = amount, .is_end = is_end });
}

static void flow_init(struct flow *flow, const struct callgrind_column *event, bool has_own_costs)
{
	const struct callgrind *profile = flow->profile;

	flow->nodes = xcalloc(profile->nodes.keys.count + 1, sizeof(*flow->nodes));
	for (size_t i = 0; i < event->values.count; i++) {
		const uint64_t *row = key_at(&profile->rows, i);

		if (row[ROW_TYPE] == ARC_CALL || (row[ROW_TYPE] == ROW_SELF && has_own_costs))
			add_outlet(flow, row, event->values.items[i], row[ROW_TYPE] == ROW_SELF);
	}
	for (size_t i = 0; i < profile->nodes.keys.count; i++)
		if (flow->nodes[i].state == UNSEEN)
			search(flow, &flow->nodes[i]);
}

static void pour(struct flow *flow, struct inlet *from, struct outlet *to, uint64_t amount)
{
	const struct flow_sink *sink = flow->sink;
	struct stored_frame frame = sink->frames[to->row[ROW_PLACE]];
	struct inlet piece = { from->stack, from->depth + 1, amount };
	const bool is_call = to->row[ROW_TYPE] == ARC_CALL;

	from->amount -= amount;
	to->left -= amount;
	if (piece.depth >= MAX_STACK_DEPTH) {
		const struct stored_frame cut = { .offset = ARTIFICIAL_TRUNCATED };

		piece.depth = 1;
		piece.stack = stack_table_push(sink->stacks, EMPTY_STACK,
					       stack_table_frame(sink->stacks, cut));
	}
	if (is_call && frame.object != ARTIFICIAL_OBJECT) {
		frame.offset++;
		frame.flags = FRAME_RETURN;
	}
	piece.stack =
		stack_table_push(sink->stacks, piece.stack, stack_table_frame(sink->stacks, frame));
	if (!to->is_end) {
		vector_push(&callee(flow, to)->inlets, piece);
		return;
	}
	if (is_call) {
		frame = sink->frames[to->row[ROW_TARGET_PLACE]];
		piece.stack = stack_table_push(sink->stacks, piece.stack,
					       stack_table_frame(sink->stacks, frame));
	}
	sink->emit(sink->context, piece.stack, amount);
}

static int compare_outlets(const void *left, const void *right)
{
	const struct outlet *a = left, *b = right;

	return a->amount != b->amount ? COMPARE(b->amount, a->amount) : COMPARE(a->row, b->row);
}

static void pour_in_proportion(struct flow *flow, struct node *node, uint64_t whole)
{
	vector_for_each (inlet, &node->inlets) {
		const uint64_t amount = inlet->amount;

		vector_for_each (outlet, &node->outlets) {
			const uint64_t part = share(amount, outlet->amount, whole);

			if (part < flow->grain)
				break;
			pour(flow, inlet, outlet, MIN(part, outlet->left));
		}
	}
}

static void distribute(struct flow *flow, struct node *node)
{
	uint64_t in = 0, out = 0;
	size_t next = 0;

	vector_sort(&node->outlets, compare_outlets);
	vector_for_each (inlet, &node->inlets)
		in = capped_sum(in, inlet->amount);
	vector_for_each (outlet, &node->outlets) {
		outlet->left = outlet->amount;
		out = capped_sum(out, outlet->amount);
	}
	if (out > in)
		vector_push(&node->inlets, (struct inlet){ .amount = out - in });
	pour_in_proportion(flow, node, MAX(in, out));
	vector_for_each (outlet, &node->outlets) {
		while (outlet->left && next < node->inlets.count) {
			struct inlet *inlet = &node->inlets.items[next];

			if (inlet->amount)
				pour(flow, inlet, outlet, MIN(inlet->amount, outlet->left));
			else
				next++;
		}
	}
}

static void flow_finish(struct flow *flow, uint64_t total)
{
	flow->grain = total / RESOLUTION + 1;
	while (flow->order.count) {
		struct node *node = flow->order.items[--flow->order.count];

		distribute(flow, node);
		vector_deinit(&node->inlets);
		vector_deinit(&node->outlets);
	}
	vector_deinit(&flow->order);
	vector_deinit(&flow->path);
	free(flow->nodes);
}

void flow_costs(const struct callgrind *profile, const struct callgrind_column *event,
		const struct flow_sink *sink)
{
	struct flow flow = { .profile = profile, .sink = sink };

	flow_init(&flow, event, true);
	flow_finish(&flow, event->total);
}

/* Each arc takes its part of the calls beneath its callee, and the last one all that are left. */
static void weigh_by_calls(struct flow *flow, struct node *node)
{
	vector_for_each (outlet, &node->outlets) {
		if (!outlet->is_end) {
			struct node *target = callee(flow, outlet);
			const uint64_t guide = MIN(outlet->amount, target->guide_in);

			outlet->amount = share(target->calls_beneath, guide, target->guide_in);
			target->calls_beneath -= outlet->amount;
			target->guide_in -= guide;
		}
		node->calls_beneath += outlet->amount;
	}
}

void flow_calls(const struct callgrind *profile, const struct callgrind_column *guide,
		const struct flow_sink *sink)
{
	struct flow flow = { .profile = profile, .sink = sink };
	uint64_t total = 0;

	flow_init(&flow, guide, false);
	vector_for_each (node, &flow.order)
		vector_for_each (outlet, &(*node)->outlets) {
			uint64_t *in = &callee(&flow, outlet)->guide_in;

			*in = capped_sum(*in, outlet->amount);
		}
	for (size_t i = 0; i < profile->taken.values.count; i++) {
		const uint64_t *row = key_at(&profile->rows, i);

		if (row[ROW_TYPE] != ARC_CALL)
			continue;
		add_outlet(&flow, row, profile->taken.values.items[i], true);
		total += profile->taken.values.items[i];
	}
	vector_for_each (node, &flow.order)
		weigh_by_calls(&flow, *node);
	flow_finish(&flow, total);
}
