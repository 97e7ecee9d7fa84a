/* An object's unwind tables, copied into memory so that nothing done to the file can hurt. */
#pragma once

#include "collector/base/vector.h"
#include "collector/object/object.h"
#include "collector/unwind/cfi.h"

struct extent {
	uint64_t start, end;
};

static inline bool extent_has(struct extent extent, uint64_t offset)
{
	return offset >= extent.start && offset < extent.end;
}

struct table {
	struct cfi_section section;
	struct cfi_index index;
	void *index_storage;
};

struct tables {
	const struct object *object;
	struct table eh_frame;
	/* These are read when first needed. */
	bool has_read_sections, has_sought_companion;
	struct table debug_frame;
	VECTOR(struct extent) plts;
	struct extent init, fini;
};

void tables_init(struct tables *tables, const struct object *object);
void tables_deinit(struct tables *tables);

/* The section that holds the FDE which covers @offset, or NULL. */
const struct cfi_section *tables_find(struct tables *tables, uint64_t offset, struct cfi_fde *ret);
/* The code around @offset that no FDE covers. Only after tables_find() has failed for it. */
struct extent tables_gap(const struct tables *tables, uint64_t offset);
bool tables_is_plt(struct tables *tables, uint64_t offset);
