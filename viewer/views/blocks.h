/* The reports of one function's blocks and lines, with their frequencies and cycles. */
#pragma once

#include "viewer/views/listings.h"
#include "viewer/views/stalls.h"

enum block_quantity {
	QUANTITY_EXECUTIONS,
	QUANTITY_CYCLES,
	QUANTITY_CPI,
	QUANTITY_STALLS, /* the next two together */
	QUANTITY_STATIC_STALLS,
	QUANTITY_DYNAMIC_STALLS,
	QUANTITY_COUNT,
};

struct block_request {
	function_id function;
	enum stall_layout layout;
	double cutoff;	     /* the percentage of the function's cycles that a block must have */
	bool by_line;	     /* for blocks_sum() */
	unsigned quantities; /* the same: a bit for each, or 0 for the usual ones */
};

/* As timed_function_init(), but it is an error too if the function was never counted. */
MUST_CHECK struct error *blocks_load(struct study *study, function_id id,
				     struct timed_function *ret);
/* Blocks that never ran are left out, as are those under the cutoff. @whole is the function's. */
bool block_is_shown(const struct timed_sum *block, const struct timed_sum *whole, double cutoff);
struct timed_sum blocks_whole(const struct timed_function *function);

/* Each block and then its instructions. With several studies, blocks_sum(). */
MUST_CHECK struct error *blocks_list(const struct model *model, study_list *studies,
				     const struct block_request *request, struct table *table);
/* A row for each block or line, with each study as a side. Different builds go by line. */
MUST_CHECK struct error *blocks_sum(const struct model *model, study_list *studies,
				    const struct block_request *request, struct table *table);
/*
 * Add each row's frequency and CPI to the listing of one function, whose @entries go by row. If it
 * @follows_paths, the instructions are put in the order of the commonest paths.
 */
MUST_CHECK struct error *blocks_annotate(study_list *studies, function_id id, entry_list *entries,
					 bool follows_paths, struct table *table);
