/*
 * A profile is the call tree of some experiments by function, with each metric's value at each
 * node. Every report of functions derives from it. Profiles of one session share function ids.
 */
#pragma once

#include "viewer/analysis/session.h"
#include "viewer/reader/events.h"

typedef uint32_t node_id;

/* The root is <Total>. It is nobody's child or sibling, so there it means none. */
enum {
	ROOT_NODE = 0
};

struct node {
	node_id parent; /* always a lower id */
	node_id first_child, next_sibling;
	function_id function;
	location_id location; /* 0 unless the selection was `by_location` */
};

struct profile {
	const struct session *session;
	VECTOR(struct node) nodes;
	uint64_t **exclusive; /* by metric, then by node */
	uint64_t **inclusive; /* made on demand: use profile_inclusive() */
	uint64_t *totals;     /* by metric */
	uint64_t *largest;    /* by metric: the greatest total of any one experiment */
	/* By experiment of the selection, then by stack, where that has events. Only if asked. */
	VECTOR(node_id *) stack_nodes;
	VECTOR(node_id) order; /* depth first; kept from one walk to the next */
};

struct selection {
	size_t first_experiment, experiment_count;
	/* A node for each address in a function, not one for them all: for lines and PCs. */
	bool by_location;
	bool maps_stacks; /* fill the profile's `stack_nodes` */
	/* Values are how many events had some of the metric, not how much they had. */
	bool counts_samples;
	bool ignores_events; /* a node for every stack, and no values */
};

/* The filter in force always applies. A NULL @selection takes every experiment. */
MUST_CHECK struct error *profile_build(const struct session *session,
				       const struct selection *selection, struct profile **ret);
void profile_destroy(struct profile *profile);
DEFINE_AUTO(struct profile, profile_destroy)

/* By node: the metric's value there and below. */
const uint64_t *profile_inclusive(struct profile *profile, size_t metric);

/*
 * Puts stacks in a tree with locations one at a time, for a report that names only some. Stacks
 * that look the same share a node, whichever experiments have them. The profile has no values.
 */
struct placer;

struct placer *placer_create(const struct session *session);
void placer_destroy(struct placer *placer);
/* From now on, calls in one line of a function look the same, whatever their addresses. */
void placer_merge_lines(struct placer *placer);
node_id placer_node(struct placer *placer, size_t experiment, uint32_t stack);
const struct profile *placer_profile(const struct placer *placer);

/* Visits the nodes depth first, without recursion. It shows progress, but never ends early. */
struct walk {
	const struct profile *profile;
	node_id node;
	VECTOR(node_id) path; /* from the root to `node` */
	/* The nearest caller on the path that is the same function, as its depth; 0 for none. */
	uint32_t recursion;

	size_t visited;
	VECTOR(uint32_t) recursions; /* along the path */
	uint32_t *innermost;	     /* by function: its greatest depth on the path */
};

struct walk walk_start(struct profile *profile);
/* Step to the next node, the root at first. False after the last. */
bool walk_next(struct walk *walk);
void walk_deinit(struct walk *walk);
/* A node that the walk will soon reach, whose values are worth prefetching. */
node_id walk_soon(const struct walk *walk);
