/*
 * Values by whole call stack, for the reports that list stacks; viewer/views/stack_rows.h makes the
 * rows. Stacks that look the same are one entry, whichever experiments have them.
 */
#pragma once

#include "viewer/analysis/profile.h"

struct stack_entry {
	node_id node;	  /* in the list's placer */
	uint64_t *values; /* `width` of them */
};

struct stack_list {
	struct placer *placer;
	size_t width;
	VECTOR(struct stack_entry) entries;
	VECTOR(uint64_t *) values; /* by node; NULL for none */
};

/* A @width of 0 suits a report that only names stacks, through the placer. */
struct stack_list stack_list_start(const struct session *session, size_t width);
void stack_list_deinit(struct stack_list *list);

/* The values, at first zero, for an event's stack. It is quick enough to call for each event. */
uint64_t *stack_list_values(struct stack_list *list, size_t experiment, uint64_t stack);
/* Largest first by the value at @column, then by the others in their order. */
void stack_list_sort(struct stack_list *list, size_t column);
uint64_t stack_list_total(const struct stack_list *list, size_t column);

/* Whether @path is the C or C++ library, the loader, an allocator or our runtime. */
bool object_is_runtime(const char *path);
/* The innermost frame at or above @node that is the program's own; @node if none is. */
node_id stack_program_node(const struct profile *profile, node_id node);
