/* Puts stored stacks into a profile's tree, as the view mode and the rules for objects have them.
 */
#pragma once

#include "viewer/analysis/java.h"
#include "viewer/analysis/profile.h"

struct builder {
	struct profile *profile;
	bool by_location, maps_stacks, counts_samples, ignores_events;
	bool merges_lines;
	struct map lines; /* by the hash of a function and line: the first location there */
	size_t room;	  /* for so many nodes */
	/* Finds a node by its parent and frame. A map would take four times the memory. */
	node_id *slots;
	unsigned slot_bits;

	/* For the experiment at hand. */
	size_t index;
	const struct experiment *experiment;
	bool *is_used; /* by stack */
	bool has_openmp;
	const struct java_stack *java; /* by stack; NULL without Java */
};

/* What a stored frame stands for. Without locations no DWARF is read. */
struct resolved {
	function_id function;
	struct location_chain chain;
	bool is_part;
	bool is_wrapper; /* hidden, and left out where it has only passed a call on */
	bool is_absent;	 /* from this view mode, or from all, as a link is */
	bool is_body;	 /* of an OpenMP construct, and counts as the function that has this */
	enum object_state state;
};

void builder_make_room(struct builder *builder, size_t room);
struct resolved builder_resolve(const struct builder *builder, const struct frame *frame);
/* The stack that @stack adds its frame to, in this view mode. It has a lower index. */
uint32_t builder_callers_of(const struct builder *builder, uint32_t stack);
/* Its frame must have been resolved, and its callers placed. For its own events see place_end(). */
node_id place_stack(struct builder *builder, const struct resolved *frames, const node_id *nodes,
		    size_t index);
/* The node for the events of a stack that was placed at @node and ends in @frame. */
node_id place_end(struct builder *builder, node_id node, const struct resolved *frame);
/* An event without a stack must still be some function's, or the rows would not add up. */
node_id place_stackless(struct builder *builder);
/* The node of each stack that has events or leads to one that has. Only those need names. */
node_id *place_stacks(struct builder *builder);
