#include "config.h"

#include "collector/sources/deadlock/order.h"

#include "collector/sources/collection.h"
#include "collector/sources/deadlock/cycles.h"

enum {
	MAX_NESTINGS = 1 << 20,
	MAX_HELD = 64,
	MAX_WITNESSES = 64,
	ENDED_BATCH = 1 << 14,
};

#define ALIVE UINT64_MAX

void order_warn(struct order *order, enum order_warning warning)
{
	static const char *const texts[] = {
		[ORDER_TOO_LARGE] = "nests locks in over a million ways",
		[ORDER_TOO_DEEP] = "holds more than 64 locks at a time",
		[ORDER_TOO_TANGLED] = "takes locks in too many orders to try them all",
		[ORDER_TOO_MANY_FINDINGS] = "has over 1,000 potential deadlocks",
	};

	if (!(order->warnings >> warning & 1))
		collection_message(order->process->collection, SEVERITY_WARNING,
				   "process %d %s, so some potential deadlocks may go unreported",
				   order->process->pid, texts[warning]);
	order->warnings |= 1U << warning;
}

static struct lock_node *node_at(struct order *order, uint64_t address)
{
	struct lock_node *node = map_get(&order->living, address);

	if (node)
		return node;
	node = map_insert(&order->living, address)->pointer = NEW(struct lock_node);
	*node = (struct lock_node){ address, ++order->serial, .ended = ALIVE };
	vector_push(&order->nodes, node);
	return node;
}

static uint64_t key_of(struct taken_lock lock)
{
	return finding_mix(lock.node->born * LOCK_MODE_COUNT + lock.mode);
}

static struct nesting *add_nesting(struct order *order, uint64_t key, struct taken_lock wanted,
				   const struct taken_lock *held, size_t count)
{
	struct nesting *nesting = xcalloc(1, sizeof(*nesting) + count * sizeof(*held));

	*nesting = (struct nesting){ key, ++order->serial, .wanted = wanted, .held_count = count };
	wanted.node->users++;
	for (size_t i = 0; i < count; i++) {
		nesting->held[i] = held[i];
		held[i].node->users++;
	}
	map_insert(&order->known, key)->pointer = nesting;
	vector_push(&order->nestings, nesting);
	order->is_full = order->nestings.count >= MAX_NESTINGS;
	return nesting;
}

static void destroy_nesting(struct nesting *nesting)
{
	nesting->wanted.node->users--;
	for (size_t i = 0; i < nesting->held_count; i++)
		nesting->held[i].node->users--;
	vector_for_each (witness, &nesting->witnesses)
		free(*witness);
	vector_deinit(&nesting->witnesses);
	free(nesting);
}

static void destroy_node(struct lock_node *node)
{
	vector_deinit(&node->edges);
	free(node);
}

bool order_trusts(const struct order *order, const struct witness *witness)
{
	const struct map_entry *entry = map_find(&order->distrusted, witness->thread);

	return !entry || witness->serial > entry->value;
}

void order_distrust(struct order *order, uint32_t thread)
{
	map_insert(&order->distrusted, thread)->value = order->serial;
}

/* Where to note @thread; NULL if there is no need. */
static struct witness *place_for(const struct order *order, struct nesting *nesting,
				 uint32_t thread)
{
	vector_for_each (witness, &nesting->witnesses)
		if ((*witness)->thread == thread)
			return order_trusts(order, *witness) ? NULL : *witness;
	if (nesting->witnesses.count == MAX_WITNESSES)
		return NULL;
	vector_push(&nesting->witnesses,
		    xcalloc(1, sizeof(struct witness) + nesting->held_count * sizeof(stack_id)));
	return vector_last(&nesting->witnesses);
}

void order_add(struct order *order, uint32_t thread, uint64_t time, const struct lock_use *wanted,
	       const struct lock_use *held, size_t count)
{
	struct taken_lock locks[MAX_HELD];

	if (count > MAX_HELD || order->is_full) {
		order_warn(order, order->is_full ? ORDER_TOO_LARGE : ORDER_TOO_DEEP);
		return;
	}

	const struct taken_lock last = { node_at(order, wanted->object), wanted->mode };
	uint64_t key = key_of(last);
	for (size_t i = 0; i < count; i++) {
		locks[i] = (struct taken_lock){ node_at(order, held[i].object), held[i].mode };
		key = finding_mix(key) + key_of(locks[i]);
	}
	key >>= 1;

	struct nesting *nesting =
		map_get(&order->known, key) ?: add_nesting(order, key, last, locks, count);
	struct witness *witness =
		nesting->held_count == count ? place_for(order, nesting, thread) : NULL;
	if (!witness)
		return;
	witness->thread = thread;
	witness->serial = ++order->serial;
	witness->time = time;
	witness->wanted_stack = wanted->stack;
	for (size_t i = 0; i < count; i++)
		witness->held_stacks[i] = held[i].stack;
	nesting->has_news = order->has_news = true;
}

void order_end_lock(struct order *order, uint64_t address)
{
	struct lock_node *node = map_get(&order->living, address);

	if (!node)
		return;
	node->ended = ++order->serial;
	map_remove(&order->living, address);
	if (++order->ended_count > MAX(ENDED_BATCH, order->nestings.count / 2))
		order_settle(order);
}

void order_note_handing_on(struct order *order, uint64_t address)
{
	node_at(order, address)->is_handed_on = true;
}

bool order_is_handed_on(const struct order *order, uint64_t address)
{
	const struct lock_node *node = map_get(&order->living, address);

	return node && node->is_handed_on;
}

/* One whose outer lock has ended still orders the others, but is the first to make room. */
static bool is_spent(const struct nesting *nesting, bool needs_room)
{
	size_t ended = 0;

	for (size_t i = 0; i < nesting->held_count; i++)
		ended += nesting->held[i].node->ended != ALIVE;
	return nesting->wanted.node->ended != ALIVE || ended == nesting->held_count ||
	       (ended && needs_room);
}

static void sweep(struct order *order)
{
	const bool needs_room = order->nestings.count > MAX_NESTINGS / 8;
	size_t kept = 0;

	vector_for_each (nesting, &order->nestings) {
		if (is_spent(*nesting, needs_room)) {
			map_remove(&order->known, (*nesting)->key);
			destroy_nesting(*nesting);
		} else {
			order->nestings.items[kept++] = *nesting;
		}
	}
	order->nestings.count = kept;
	order->is_full = kept >= MAX_NESTINGS;
	kept = 0;
	vector_for_each (node, &order->nodes) {
		if ((*node)->ended != ALIVE && !(*node)->users)
			destroy_node(*node);
		else
			order->nodes.items[kept++] = *node;
	}
	order->nodes.count = kept;
	order->ended_count = 0;
}

void order_settle(struct order *order)
{
	if (order->has_news)
		cycles_find(order);
	order->has_news = false;
	if (order->ended_count)
		sweep(order);
}

void order_deinit(struct order *order)
{
	vector_for_each (nesting, &order->nestings)
		destroy_nesting(*nesting);
	vector_for_each (node, &order->nodes)
		destroy_node(*node);
	vector_deinit(&order->nestings);
	vector_deinit(&order->nodes);
	map_deinit(&order->living);
	map_deinit(&order->known);
	map_deinit(&order->distrusted);
	map_deinit(&order->reported);
}
