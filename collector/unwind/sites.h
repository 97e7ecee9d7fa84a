/* What is known about each pc that a walk has met, worked out once for all processes. */
#pragma once

#include "collector/arch/code.h"
#include "collector/base/map.h"
#include "collector/object/address_space.h"
#include "collector/unwind/rule.h"
#include "collector/unwind/tables.h"

struct site {
	struct rule rule;
	uint64_t function;  /* its start; 0 if unknown */
	bool is_guessed;    /* the rule does not come from unwind tables */
	bool is_trampoline; /* returned to without a call */
	bool has_shape;
	struct frame_shape shape;
};

struct object_sites;

/* All zeroes is an empty cache. */
struct site_cache {
	VECTOR(struct object_sites *) objects; /* by index */
};

void site_cache_deinit(struct site_cache *cache);

/* Valid until the cache is next used. */
const struct site *site_cache_find(struct site_cache *cache, const struct object *object,
				   uint64_t offset, bool is_return);
/* NULL unless the object is a native ELF file. */
struct tables *site_cache_tables(struct site_cache *cache, const struct object *object);
/* Of the function around @offset, which keeps a frame pointer and has unwind tables. */
struct frame_shape site_cache_shape(struct site_cache *cache, const struct object *object,
				    uint64_t offset, bool is_return);
/* What precedes @offset in a native ELF file. *@ret_target is an offset too. */
enum call_kind site_cache_call(struct site_cache *cache, const struct object *object,
			       uint64_t offset, uint64_t *ret_target);
