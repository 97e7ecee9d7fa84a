/* The structures, classes and unions of DWARF, as flat lists of members. */
#pragma once

#include <elfutils/libdw.h>

#include "collector/base/map.h"
#include "collector/base/vector.h"

/* Members that share bytes, as in a union or among bit-fields, are one: no address parts them. */
struct layout_member {
	char *name; /* such as `stats.hits` */
	char *type;
	uint64_t offset, size;
};

struct type_layout {
	char *name; /* such as `struct node` */
	uint64_t size;
	bool is_open_ended;		      /* its last member is an array of any length */
	VECTOR(struct layout_member) members; /* by offset */
};

/* A type that many units or objects describe is kept once. All zeroes is empty. */
struct layouts {
	struct map by_entry, by_shape;
};

void layouts_deinit(struct layouts *layouts);
/* Of @type or, if that is an array, of its elements. NULL if that has no members. */
const struct type_layout *layouts_of(struct layouts *layouts, Dwarf_Die *type);
/* The same for what @type points or refers to. */
const struct type_layout *layouts_of_target(struct layouts *layouts, Dwarf_Die *type);
/* The member at @offset in an array of such things, or NULL in a hole. */
const struct layout_member *layout_member_at(const struct type_layout *layout, uint64_t offset);

bool type_of_entry(Dwarf_Die *entry, Dwarf_Die *ret);
/* Close to how C writes it. The caller frees it. */
char *type_name(Dwarf_Die *type);
