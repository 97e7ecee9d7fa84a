/*
 * Rows for TABLE_STACKS, which lists call stacks with values. In text an entry looks like this:
 *
 *   Leak #1, Instances = 2, Bytes Leaked = 64      ROW_ENTRY: its name, then the cells not blank
 *     malloc, in libc.so.6                         ROW_FRAME, innermost first
 *     grow, line 12 in "list.c" (inlined)
 *     main, line 40 in "main.c"
 *     Freed by:                                    ROW_CAPTION, before a further stack
 *       free, in libc.so.6
 *
 * A row's `depth` is its indent, so folding a row hides the deeper ones that follow it. An entry or
 * a caption has the `function` and `location` of its stack's innermost frame in the program.
 */
#pragma once

#include "viewer/analysis/stack_list.h"
#include "viewer/views/view.h"

/* Sets the table's style too. */
void stack_rows_add_column(struct table *table, const char *key, const char *heading,
			   enum unit unit);
/*
 * Add an entry and the frames of @node; with ROOT_NODE, the entry alone. Returns the entry's
 * blank cells, valid until the next row.
 */
struct cell *stack_rows_add_entry(struct table *table, const struct placer *placer, node_id node,
				  const char *name);
/* Add a further stack to the last entry. With ROOT_NODE it is a remark, which gets no colon. */
void stack_rows_add_stack(struct table *table, const struct placer *placer, node_id node,
			  const char *caption);
/* Add the entries within the limit, named "@noun #1" and so on. Column N gets value N. */
void stack_rows_add_list(struct table *table, const struct stack_list *list, const char *noun,
			 const struct view_request *request);
/* The innermost place in the program, as briefly as it can be named; "unknown" for ROOT_NODE. */
const char *stack_brief_place(struct table *table, const struct placer *placer, node_id node);
/* Such as `grow, line 12 in "list.c"`, for a table of any style. */
const char *stack_frame_name(struct table *table, const struct placer *placer, node_id node);
