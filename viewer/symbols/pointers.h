/* What the variables of a function point to, at one of its instructions. */
#pragma once

#include "viewer/symbols/debug_info.h"
#include "viewer/symbols/layouts.h"

struct pointer_home {
	unsigned number;  /* of a register, as in DWARF */
	bool is_in_frame; /* the pointer is in memory, at `offset` from the frame pointer */
	int64_t offset;
};

/* The largest structure that a variable in @home points to just before @address runs, or NULL. */
const struct type_layout *pointer_target(struct layouts *layouts, struct debug_info *info,
					 uint64_t address, struct pointer_home home);
