/* Tarjan's method, with a stack of its own: a list that is locked hand over hand is a long path. */
#include "config.h"

#include "collector/sources/deadlock/components.h"

struct descent {
	struct lock_node *node;
	size_t next_edge;
};

struct tour {
	VECTOR(struct descent) path;
	VECTOR(struct lock_node *) unplaced;
	uint32_t visits;
};

static void link_nodes(struct order *order)
{
	vector_for_each (node, &order->nodes)
		(*node)->edges.count = (*node)->visit = (*node)->component = 0;
	vector_for_each (nesting, &order->nestings) {
		for (uint32_t i = 0; i < (*nesting)->held_count; i++) {
			struct lock_node *held = (*nesting)->held[i].node;

			if (!held->is_handed_on)
				vector_push(&held->edges, (struct order_edge){ *nesting, i });
		}
	}
}

static void enter(struct tour *tour, struct lock_node *node)
{
	node->visit = node->lowest = ++tour->visits;
	vector_push(&tour->path, (struct descent){ node, 0 });
	vector_push(&tour->unplaced, node);
}

static void leave(struct tour *tour)
{
	struct lock_node *node = tour->path.items[--tour->path.count].node;

	if (node->lowest == node->visit) {
		while (!node->component)
			tour->unplaced.items[--tour->unplaced.count]->component = node->visit;
	} else {
		struct lock_node *parent = vector_last(&tour->path).node;

		parent->lowest = MIN(parent->lowest, node->lowest);
	}
}

static void advance(struct tour *tour)
{
	struct descent *top = &vector_last(&tour->path);
	struct lock_node *node = top->node;

	if (top->next_edge == node->edges.count) {
		leave(tour);
		return;
	}

	struct lock_node *next = node->edges.items[top->next_edge++].nesting->wanted.node;
	if (!next->visit)
		enter(tour, next);
	else if (!next->component)
		node->lowest = MIN(node->lowest, next->visit);
}

void components_find(struct order *order)
{
	struct tour tour = { 0 };

	link_nodes(order);
	vector_for_each (node, &order->nodes) {
		if (!(*node)->visit)
			enter(&tour, *node);
		while (tour.path.count)
			advance(&tour);
	}
	vector_deinit(&tour.path);
	vector_deinit(&tour.unplaced);
}
