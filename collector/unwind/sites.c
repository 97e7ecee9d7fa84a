#include "config.h"

#include "collector/unwind/sites.h"

#include "collector/base/cleanup.h"

enum {
	CONTEXT_SIZE = 16,	     /* of code, on each side of a pc */
	MAX_STUB_SIZE = 256,	     /* the compiler's start-up helpers together are smaller */
	MAX_FUNCTION_SIZE = 1 << 20, /* that is searched for changes to sp */
};

struct object_sites {
	struct tables tables;
	struct map by_offset; /* to an index in `sites` */
	VECTOR(struct site) sites;
	struct map calls; /* a return address to its call's kind and distance */
};

static bool has_tables(const struct object *object)
{
	return object->type == OBJECT_ELF && object->is_native;
}

static struct object_sites *sites_of(struct site_cache *cache, const struct object *object)
{
	vector_extend(&cache->objects, (size_t)object->index + 1);
	struct object_sites **slot = &cache->objects.items[object->index];

	if (!*slot) {
		*slot = NEW(struct object_sites);
		tables_init(&(*slot)->tables, object);
	}
	return *slot;
}

void site_cache_deinit(struct site_cache *cache)
{
	vector_for_each (slot, &cache->objects) {
		if (!*slot)
			continue;
		tables_deinit(&(*slot)->tables);
		map_deinit(&(*slot)->by_offset);
		map_deinit(&(*slot)->calls);
		vector_deinit(&(*slot)->sites);
		free(*slot);
	}
	vector_deinit(&cache->objects);
}

/* Read @extent into @bytes, with the position at @offset. */
static struct code read_code(const struct object *object, struct extent extent, uint64_t offset,
			     uint8_t *bytes)
{
	const size_t size = object_read(object, extent.start, bytes, extent.end - extent.start);

	return (struct code){ bytes, size, offset - extent.start };
}

static struct code read_context(const struct object *object, uint64_t offset,
				uint8_t bytes[2 * CONTEXT_SIZE])
{
	const struct segment *segment = object_segment(object, offset - 1);
	const uint64_t before = segment ? MIN(offset - segment->offset, (uint64_t)CONTEXT_SIZE) : 0;

	return read_code(object, (struct extent){ offset - before, offset + CONTEXT_SIZE }, offset,
			 bytes);
}

static bool is_in_entry(const struct object *object, uint64_t offset)
{
	const struct extent entry = { object->entry, object->entry + CODE_MAX_ENTRY_SIZE };
	uint8_t bytes[CODE_MAX_ENTRY_SIZE];

	return extent_has(entry, offset) &&
	       offset - entry.start < code_entry_size(read_code(object, entry, entry.start, bytes));
}

static bool is_small(struct extent extent)
{
	return extent.end - extent.start <= MAX_STUB_SIZE;
}

static struct rule guess_rule(struct tables *tables, struct code context, uint64_t offset,
			      bool is_return)
{
	const struct extent gap = tables_gap(tables, offset - is_return);
	const struct extent init = extent_has(tables->init, offset) ? tables->init : tables->fini;
	const int depth = is_return ? -1 : code_return_depth(context);
	uint8_t bytes[MAX_STUB_SIZE];

	if (tables_is_plt(tables, offset))
		return (struct rule){ .kind = RULE_STUB };
	if (extent_has(init, offset) && is_small(init))
		return rule_at_depth(
			code_init_return_depth(read_code(tables->object, init, offset, bytes)));
	if (depth >= 0)
		return rule_at_depth(depth);
	if (is_small(gap) && !code_has_frame_setup(read_code(tables->object, gap, offset, bytes)))
		return (struct rule){ .kind = RULE_STUB, .lost = (1U << PRESERVED_COUNT) - 1 };
	return (struct rule){ .kind = RULE_FRAME_POINTER };
}

static struct site study_without_cfi(struct tables *tables, struct code context, uint64_t offset,
				     bool is_return)
{
	struct site site = { 0 };

	if (is_in_entry(tables->object, offset - is_return)) {
		site.rule.kind = RULE_OUTERMOST;
		site.function = tables->object->entry;
	} else if (code_is_signal_return(context)) {
		site.rule.kind = RULE_SIGNAL;
	} else if (!is_return && code_is_after_clone(context)) {
		site.rule = rule_at_depth(0);
		site.rule.kind = RULE_CLONE;
	} else {
		site.rule = guess_rule(tables, context, offset, is_return);
		site.is_guessed = true;
	}
	return site;
}

/* A thread inside sigreturn has its pc just past the trampoline's last instruction. */
static bool is_in_sigreturn(struct tables *tables, uint64_t offset)
{
	struct cfi_fde fde;

	return tables_find(tables, offset - 1, &fde) &&
	       rule_from_fde(&fde, offset - 1).kind == RULE_SIGNAL;
}

static struct site study(struct tables *tables, uint64_t offset, bool is_return)
{
	uint8_t bytes[2 * CONTEXT_SIZE];
	struct cfi_fde fde;
	const bool has_fde = tables_find(tables, offset - is_return, &fde);

	if (!has_fde || offset == fde.end) {
		const struct code context = read_context(tables->object, offset, bytes);

		if (code_is_context_start(context))
			return (struct site){ .rule.kind = RULE_OUTERMOST, .function = offset };
		if (!has_fde && !is_return && is_in_sigreturn(tables, offset))
			return (struct site){ .rule.kind = RULE_SIGNAL, .function = offset };
		if (!has_fde)
			return study_without_cfi(tables, context, offset, is_return);
	}
	return (struct site){ .rule = rule_from_fde(&fde, offset - is_return),
			      .function = fde.start };
}

static struct site *find_site(struct object_sites *known, uint64_t offset, bool is_return)
{
	/* Clearing the top bit keeps the key from being MAP_NO_KEY. */
	const uint64_t key = (offset << 1 | is_return) & INT64_MAX;
	const struct map_entry *entry = map_find(&known->by_offset, key);

	if (entry)
		return &known->sites.items[entry->value];
	struct site site = study(&known->tables, offset, is_return);

	site.is_trampoline = site.rule.kind == RULE_SIGNAL || site.function == offset;
	map_insert(&known->by_offset, key)->value = known->sites.count;
	vector_push(&known->sites, site);
	return &vector_last(&known->sites);
}

const struct site *site_cache_find(struct site_cache *cache, const struct object *object,
				   uint64_t offset, bool is_return)
{
	static const struct site foreign = { .rule.kind = RULE_NONE };
	static const struct site opaque = { .rule.kind = RULE_FRAME_POINTER, .is_guessed = true };

	if (!has_tables(object))
		return object->type == OBJECT_ELF ? &foreign : &opaque;
	return find_site(sites_of(cache, object), offset, is_return);
}

struct tables *site_cache_tables(struct site_cache *cache, const struct object *object)
{
	return has_tables(object) ? &sites_of(cache, object)->tables : NULL;
}

struct frame_shape site_cache_shape(struct site_cache *cache, const struct object *object,
				    uint64_t offset, bool is_return)
{
	struct object_sites *known = sites_of(cache, object);
	struct site *site = find_site(known, offset, is_return);
	struct cfi_fde fde;

	if (site->has_shape)
		return site->shape;
	site->has_shape = true;
	site->shape = (struct frame_shape){ .is_variable = true };
	if (tables_find(&known->tables, offset - is_return, &fde) &&
	    fde.end - fde.start <= MAX_FUNCTION_SIZE) {
		AUTO_FREE uint8_t *bytes = xmalloc(fde.end - fde.start);

		site->shape = code_frame_shape(
			read_code(object, (struct extent){ fde.start, fde.end }, offset, bytes));
	}
	return site->shape;
}

static uint64_t study_call(const struct object *object, uint64_t offset)
{
	uint8_t bytes[2 * CONTEXT_SIZE];
	const struct segment *segment = object_segment(object, offset - 1);
	int32_t distance = 0;
	enum call_kind kind = code_call_before(read_context(object, offset, bytes), &distance);

	if (!segment || !segment->is_executable ||
	    (kind == CALL_DIRECT && !object_segment(object, offset + (uint64_t)distance)))
		kind = CALL_NONE;
	return (uint64_t)kind << 32 | (uint32_t)distance;
}

enum call_kind site_cache_call(struct site_cache *cache, const struct object *object,
			       uint64_t offset, uint64_t *ret_target)
{
	struct map *calls = &sites_of(cache, object)->calls;
	struct map_entry *entry = map_find(calls, offset & INT64_MAX);

	if (!entry) {
		entry = map_insert(calls, offset & INT64_MAX);
		entry->value = study_call(object, offset);
	}
	*ret_target = offset + (uint64_t)(int32_t)entry->value;
	return (enum call_kind)(entry->value >> 32);
}
