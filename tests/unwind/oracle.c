#include "config.h"

#include "tests/unwind/oracle.h"

#include <inttypes.h>
#include <libunwind-ptrace.h>
#include <stdio.h>

#include "collector/base/map.h"
#include "collector/base/text.h"
#include "collector/unwind/cfi_row.h"
#include "collector/unwind/tables.h"

/* doc/unwinding.md describes them. */
enum verdict {
	AGREES,
	VDSO,
	NO_HEADER,
	LAYOUT,
	DEBUG_FRAME,
	NO_RULE,
	MOVED_REGISTER,
	STALE_RULE,
	CACHE,
	UNEXPLAINED,
	VERDICT_COUNT,
};

static const char *const names[VERDICT_COUNT] = {
	"complete", "vdso",	      "no-header",  "layout", "debug-frame",
	"no-rule",  "moved-register", "stale-rule", "cache",  "unexplained",
};

static size_t walks, verdicts[VERDICT_COUNT];
static unw_addr_space_t libunwind;
static struct map all_tables; /* by object index */

static struct tables *tables_of(const struct object *object)
{
	struct map_entry *entry = map_insert(&all_tables, object->index);

	if (!entry->pointer)
		tables_init(entry->pointer = NEW(struct tables), object);
	return entry->pointer;
}

/* How many frames of @chain libunwind gets right. */
static size_t follow(void *context, const uint64_t *chain, size_t count)
{
	unw_cursor_t cursor;
	unw_word_t pc;
	size_t right = 0;

	if (unw_init_remote(&cursor, libunwind, context))
		return 0;
	while (!unw_get_reg(&cursor, UNW_REG_IP, &pc) && pc == chain[right] && ++right < count &&
	       unw_step(&cursor) > 0)
		continue;
	return right;
}

static enum verdict why_not_found(const struct object *object, uint64_t offset)
{
	const struct segment *code = object_segment(object, offset);
	const struct segment *header = object_segment(object, object->eh_frame_header);

	if (text_equal(object->path, "[vdso]"))
		return VDSO;
	if (!object->eh_frame_header_size)
		return NO_HEADER;
	if (code->file_offset % (uint64_t)getpagesize() ||
	    code->offset - code->file_offset != header->offset - header->file_offset)
		return LAYOUT;
	return UNEXPLAINED;
}

static enum verdict judge_rules(const struct cfi_fde *fde, uint64_t offset)
{
	struct cfi_row row;

	if (!cfi_row_at(fde, offset, &row))
		return AGREES;
	if (row.cfa.kind == PLACE_IN_REGISTER &&
	    row.registers[REGISTER_FP].kind == PLACE_AT_EXPRESSION)
		return STALE_RULE;
	for (unsigned i = 0; i < REGISTER_COUNT; i++)
		if (i != REGISTER_PC && row.registers[i].kind == PLACE_IN_REGISTER)
			return MOVED_REGISTER;
	return AGREES;
}

/* What keeps libunwind from stepping out of the frame at @pc with the right registers. */
static enum verdict judge_frame(void *context, const struct mapping *mapping, uint64_t pc)
{
	const uint64_t offset = pc - mapping->bias;
	struct cfi_fde fde;
	const struct cfi_section *section = tables_find(tables_of(mapping->object), offset, &fde);
	unw_proc_info_t found;

	if (!section)
		return NO_RULE;
	if (unw_get_proc_info_by_ip(libunwind, pc, &found, context) ||
	    found.start_ip != fde.start + mapping->bias)
		return section->is_debug_frame ? DEBUG_FRAME
					       : why_not_found(mapping->object, offset);
	return judge_rules(&fde, offset);
}

/* A wrong register may lead it astray only some frames later. */
static enum verdict explain(void *context, struct address_space *space, const uint64_t *chain,
			    size_t right)
{
	for (size_t i = 0; i < right; i++) {
		const struct mapping *mapping = address_space_find(space, chain[i]);
		const enum verdict verdict = judge_frame(context, mapping, chain[i] - (i > 0));

		if (verdict != AGREES)
			return verdict;
	}
	return UNEXPLAINED;
}

static void show(struct address_space *space, const uint64_t *chain, size_t right)
{
	fputs("libunwind goes astray after", stderr);
	for (size_t i = 0; i < right; i++) {
		const struct mapping *mapping = address_space_find(space, chain[i]);

		fprintf(stderr, " %s+%#" PRIx64, mapping->object->path, chain[i] - mapping->bias);
	}
	fputc('\n', stderr);
}

void oracle_compare(pid_t tid, struct address_space *space, const uint64_t *chain, size_t count)
{
	if (!libunwind) {
		libunwind = unw_create_addr_space(&_UPT_accessors, 0);
		unw_set_caching_policy(libunwind, UNW_CACHE_GLOBAL);
	}

	void *context = _UPT_create(tid);
	const size_t right = follow(context, chain, count);
	enum verdict verdict = right == count ? AGREES : explain(context, space, chain, right);

	if (verdict == UNEXPLAINED) {
		unw_flush_cache(libunwind, 0, 0);
		unw_set_caching_policy(libunwind, UNW_CACHE_NONE);
		if (follow(context, chain, count) > right)
			verdict = CACHE;
		unw_set_caching_policy(libunwind, UNW_CACHE_GLOBAL);
	}
	if (verdict == UNEXPLAINED && !verdicts[verdict])
		show(space, chain, right);
	walks++;
	verdicts[verdict]++;
	_UPT_destroy(context);
}

bool oracle_report(void)
{
	printf("libunwind %zu walks", walks);
	for (size_t i = 0; i < VERDICT_COUNT; i++)
		printf(" %zu %s", verdicts[i], names[i]);
	putchar('\n');
	return !verdicts[UNEXPLAINED];
}
