#include "config.h"

#include "viewer/symbols/pointers.h"

#include <dwarf.h>

enum {
	MAX_NESTING = 64,
	FRAME_POINTER = 6,
	FRAME_POINTER_TO_CFA = 16, /* the saved one, and the return address */
};

struct search {
	struct layouts *layouts;
	uint64_t address;
	struct pointer_home home;
	int64_t frame_base; /* from the frame pointer */
	const struct type_layout *best;
};

static const Dwarf_Op *only_operation(Dwarf_Die *die, unsigned name, uint64_t address)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;

	return dwarf_attr(die, name, &attribute) &&
			       dwarf_getlocation_addr(&attribute, address, &operations, &count,
						      1) == 1 &&
			       count == 1
		       ? operations
		       : NULL;
}

static void consider(struct search *search, Dwarf_Die *variable)
{
	const Dwarf_Op *place = only_operation(variable, DW_AT_location, search->address);
	Dwarf_Die type;

	if (!place || !type_of_entry(variable, &type))
		return;
	if (search->home.is_in_frame
		    ? place->atom != DW_OP_fbreg ||
			      place->number != (uint64_t)(search->home.offset - search->frame_base)
		    : place->atom != DW_OP_reg0 + search->home.number)
		return;

	const struct type_layout *layout = layouts_of_target(search->layouts, &type);
	if (layout && (!search->best || layout->size > search->best->size))
		search->best = layout;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING
static void search_scope(struct search *search, Dwarf_Die *scope, unsigned depth)
{
	Dwarf_Die die;

	for (int end = depth == MAX_NESTING || dwarf_child(scope, &die); !end;
	     end = dwarf_siblingof(&die, &die)) {
		const int tag = dwarf_tag(&die);

		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
			consider(search, &die);
		else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
			 dwarf_haspc(&die, search->address) == 1)
			search_scope(search, &die, depth + 1);
	}
}

const struct type_layout *pointer_target(struct layouts *layouts, struct debug_info *info,
					 uint64_t address, struct pointer_home home)
{
	struct search search = { layouts, address, .home = home };
	Dwarf_Die *function = debug_info_function_entry(info, address);

	if (!function || home.number > DW_OP_reg31 - DW_OP_reg0)
		return NULL;
	if (home.is_in_frame) {
		const Dwarf_Op *base = only_operation(function, DW_AT_frame_base, address);

		if (base && base->atom == DW_OP_call_frame_cfa)
			search.frame_base = FRAME_POINTER_TO_CFA;
		else if (!base || base->atom != DW_OP_reg0 + FRAME_POINTER)
			return NULL;
	}
	search_scope(&search, function, 0);
	return search.best;
}
