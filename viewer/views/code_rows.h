/* A listing to browse: beside its table, where each row is and where it leads. */
#pragma once

#include "viewer/views/listings.h"

enum {
	MAX_JUMP_LANES = 6
};

/* Each has a bit for each lane, the first of which is next to the code. */
struct jump_lanes {
	uint8_t passing, tops, bottoms;
};

struct code_row {
	struct entry entry;
	size_t table_row;
	function_id function; /* of a source line with events, or of those around it; or 0 */
	function_id callee;   /* the costliest that events show it to call, or 0 */
	size_t jump;	      /* the row that it jumps to, or SIZE_MAX */
	bool is_jumped_to;
	uint8_t own_lane; /* the bit of its own jump, or 0 if there was no room */
	struct jump_lanes lanes;
};

/* All zeroes is empty. Only its deinit may outlive the model. */
struct code_rows {
	struct table table;
	struct listing_target target;
	struct listing_parts parts;
	VECTOR(struct code_row) rows; /* without those that arrows and names of files replace */
	int lane_count;
	double hottest; /* the highest inclusive share */
};

/* The request needs no `parts`. */
MUST_CHECK struct error *code_rows_build(struct model *model, struct listing_request request,
					 struct code_rows *code);
void code_rows_deinit(struct code_rows *code);

/* The instruction that holds @address, or SIZE_MAX. */
size_t code_rows_find(const struct code_rows *code, uint64_t address);
