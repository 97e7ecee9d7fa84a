#include "config.h"

#include "viewer/symbols/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <inttypes.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/symbols/demangle.h"
#include "viewer/symbols/dwarf_name.h"
#include "viewer/symbols/dwarf_sections.h"
#include "viewer/symbols/dwarf_unit.h"
#include "viewer/symbols/elf_file.h"
#include "viewer/symbols/entry_points.h"

struct debug_info {
	const char *name;
	text_list *warnings;
	char *warning; /* the first, and the only one that is told */
	struct dwarf_sections own, shared;
	struct elf_file linked; /* the shared file, if it was found by its path */
	bool lacks_shared;
	struct split_search splits;
	VECTOR(struct dwarf_unit) units;
	span_list spans; /* of the units */
	struct path_pool paths;
	Elf *unread_symbols;
	struct map entry_points;
	struct map by_origin;	/* source functions, by the address of their entry */
	struct map by_identity; /* owns them */
};

static void warn(struct debug_info *info, const char *lack, struct error *err)
{
	if (err && !info->warning) {
		info->warning = xasprintf("%s for %s: %s", lack, info->name, err->message);
		vector_push(info->warnings, xstrdup(info->warning));
	}
	error_destroy(err);
}

#define PARTLY_MISSING "some inlined functions or lines are missing"

static char *hexadecimal(struct cursor bytes)
{
	struct buffer text = { 0 };

	while (cursor_left(&bytes))
		buffer_printf(&text, "%02x", cursor_u8(&bytes));
	return buffer_take_string(&text);
}

static Elf *follow_link(struct debug_info *info, const char *from, const char *link, const char *id)
{
	AUTO_FREE char *real = realpath(from, NULL);
	AUTO_FREE char *folder = path_directory(real ? real : from);
	AUTO_FREE char *path = path_join(folder, link);

	error_destroy(elf_file_init(&info->linked, path, 0));
	Elf *elf = info->linked.elf;
	if (!elf)
		return NULL;
	const struct shared_link own = dwarf_sections_link(elf);
	AUTO_FREE char *checksum = hexadecimal(own.id);
	return (own.is_target ? text_equal(checksum, id) : *id && elf_has_build_id(elf, id)) ? elf
											     : NULL;
}

/* Left alone, libdw would take any file of the right name for the one that dwz made. */
static struct error *open_shared(struct debug_info *info, struct image *image, Elf *elf)
{
	const struct shared_link link = dwarf_sections_link(elf);

	if (!link.path)
		return NULL;
	AUTO_FREE char *id = hexadecimal(link.id);
	Elf *shared = follow_link(info, image_debug_path(image), link.path, id);
	if (!shared)
		shared = image_find_by_build_id(image, id, NULL);
	if (!shared)
		return error_new("its shared debug file %s is missing or from another build",
				 link.path);
	struct error *err = dwarf_sections_init(&info->shared, shared);
	if (!err)
		dwarf_setalt(info->own.dwarf, info->shared.dwarf);
	return error_wrap(err, "%s", link.path);
}

/* An empty stand-in keeps libdw from searching, and leaves all that the file itself holds. */
static struct error *do_without_shared(struct debug_info *info, struct error *cause)
{
	warn(info, PARTLY_MISSING, cause);
	info->lacks_shared = true;
	dwarf_sections_deinit(&info->shared);
	struct error *err = dwarf_sections_init(&info->shared, NULL);
	if (!err)
		dwarf_setalt(info->own.dwarf, info->shared.dwarf);
	return err;
}

static bool add_unit(struct debug_info *info, Dwarf_Off entry)
{
	struct dwarf_unit unit = { .paths = &info->paths };

	if (!dwarf_offdie(info->own.dwarf, entry, &unit.die) ||
	    dwarf_tag(&unit.die) == DW_TAG_invalid)
		return false;
	const int ranges = spans_add(&info->spans, NULL, &unit.die, info->units.count);
	if (ranges)
		vector_push(&info->units, unit);
	return ranges >= 0;
}

/* From the units' own entries, since clang writes no .debug_aranges. */
static void index_units(struct debug_info *info)
{
	Dwarf_Off next;
	size_t header;

	for (Dwarf_Off offset = 0;; offset = next) {
		const int status = dwarf_next_unit(info->own.dwarf, offset, &next, &header, NULL,
						   NULL, NULL, NULL, NULL, NULL);

		if (status < 0 || (status == 0 && !add_unit(info, offset + header)))
			warn(info, PARTLY_MISSING,
			     error_new("the DWARF unit at offset 0x%" PRIx64 " is damaged",
				       offset));
		if (status || next <= offset)
			break;
	}
	spans_sort(&info->spans);
}

struct debug_info *debug_info_create(struct image *image, const char *name, text_list *warnings)
{
	struct debug_info *info = NEW(struct debug_info);

	info->name = name;
	info->warnings = warnings;
	Elf *elf = image ? image_debug_elf(image) : NULL;
	if (!elf)
		return info;
	info->unread_symbols = elf;
	image_add_split_places(image, &info->splits);
	struct error *err = dwarf_sections_init(&info->own, elf);
	if (!err && (err = open_shared(info, image, elf)))
		err = do_without_shared(info, err);
	if (!err)
		index_units(info);
	warn(info, "no inlined functions or lines", err);
	return info;
}

void debug_info_hand_over(struct debug_info *info, const char *name, text_list *warnings)
{
	info->name = name;
	info->warnings = warnings;
	if (info->warning)
		vector_push(warnings, xstrdup(info->warning));
}

Dwarf *debug_info_dwarf(const struct debug_info *info)
{
	return info->own.dwarf;
}

void debug_info_destroy(struct debug_info *info)
{
	if (!info)
		return;
	map_for_each (entry, &info->by_identity) {
		free(((struct source_function *)entry->pointer)->name);
		free(entry->pointer);
	}
	free(info->warning);
	map_deinit(&info->by_identity);
	map_deinit(&info->by_origin);
	map_deinit(&info->entry_points);
	vector_for_each (unit, &info->units)
		unit_deinit(unit);
	vector_deinit(&info->units);
	vector_deinit(&info->spans);
	split_search_deinit(&info->splits);
	path_pool_deinit(&info->paths);
	dwarf_sections_deinit(&info->own);
	dwarf_sections_deinit(&info->shared);
	elf_file_deinit(&info->linked);
	free(info);
}

/* Every unit that had a copy of a C++ function may claim it, but the linker kept the first. */
static uint32_t owner_of(const struct debug_info *info, uint64_t address)
{
	uint32_t first = UINT32_MAX;

	for (const struct span *span = NULL; (span = spans_next(&info->spans, address, span));)
		first = MIN(first, span->owner);
	return first;
}

static struct dwarf_unit *unit_at(struct debug_info *info, uint64_t address)
{
	const uint32_t index = owner_of(info, address);

	if (index >= info->units.count)
		return NULL;
	struct dwarf_unit *unit = &info->units.items[index];
	if (!unit->is_read)
		warn(info, PARTLY_MISSING, unit_read(unit, &info->splits));
	return unit;
}

static struct source_line declaration_of(struct dwarf_unit *unit, Dwarf_Die *die)
{
	return unit_place(unit, die, DW_AT_decl_file, DW_AT_decl_line);
}

static const struct source_function *function_of(struct debug_info *info, struct dwarf_unit *unit,
						 Dwarf_Die *die)
{
	struct map_entry *known =
		map_insert(&info->by_origin, (uintptr_t)function_origin(die).addr);

	if (known->pointer)
		return known->pointer;
	const char *symbol = function_linkage_name(die);
	if (symbol && function_has_fortran_suffix(die, symbol))
		symbol = NULL;
	AUTO_FREE char *name = symbol ? xstrdup(symbol) : function_source_name(die);
	const struct source_line declared = declaration_of(unit, die);
	/* Static namesakes differ in their place; a constructor's variants only when mangled. */
	const bool is_unique = symbol && dwarf_hasattr_integrate(die, DW_AT_external);
	AUTO_FREE char *identity =
		is_unique ? demangle_symbol(name)
			  : xasprintf("%s %p %" PRIu32, name, declared.file, declared.line);
	struct map_entry *entry =
		map_insert(&info->by_identity, hash_bytes(identity, strlen(identity)));
	if (!entry->pointer) {
		struct source_function *function = entry->pointer = NEW(struct source_function);

		*function = (struct source_function){ TAKE(name), symbol, declared };
	}
	return known->pointer = entry->pointer;
}

/* GCC splits functions, and describes a part that it puts back as a call from the heading. */
static bool is_rejoined_part(struct dwarf_unit *unit, struct scope *scope, uint32_t call_line)
{
	Dwarf_Die *caller = &unit->scopes.items[scope->caller].die;
	Dwarf_Attribute attribute;
	Dwarf_Word called = 0, declared = 0;

	if (function_origin(&scope->die).addr != function_origin(caller).addr)
		return false;
	dwarf_formudata(dwarf_attr(&scope->die, DW_AT_call_column, &attribute), &called);
	dwarf_formudata(dwarf_attr_integrate(caller, DW_AT_decl_column, &attribute), &declared);
	return !call_line || (call_line == declaration_of(unit, caller).line && called == declared);
}

void debug_info_frames(struct debug_info *info, uint64_t address, source_frames *frames)
{
	struct dwarf_unit *unit = unit_at(info, address);
	struct source_line source = unit ? unit_line_at(unit, address) : (struct source_line){ 0 };
	uint32_t index = unit ? unit_scope_at(unit, address) : NO_SCOPE;

	frames->count = 0;
	while (index != NO_SCOPE && unit->scopes.items[index].caller != NO_SCOPE) {
		struct scope *scope = &unit->scopes.items[index];
		const struct source_line call =
			unit_place(unit, &scope->die, DW_AT_call_file, DW_AT_call_line);

		if (info->lacks_shared && !function_linkage_name(&scope->die) &&
		    !dwarf_diename(&scope->die)) {
			source = call; /* its name is lost, so it counts as part of its caller */
		} else if (!is_rejoined_part(unit, scope, call.line)) {
			vector_push(frames, (struct source_frame){
						    function_of(info, unit, &scope->die), source });
			source = call;
		}
		index = scope->caller;
	}
	vector_push(frames, (struct source_frame){ NULL, source });
	for (size_t low = 0, high = frames->count - 1; low < high; low++, high--) {
		const struct source_frame inner = frames->items[low];

		frames->items[low] = frames->items[high];
		frames->items[high] = inner;
	}
}

struct source_line debug_info_definition(struct debug_info *info, uint64_t address)
{
	struct dwarf_unit *unit = unit_at(info, address);

	if (!unit)
		return (struct source_line){ 0 };
	const uint32_t index = unit_function_at(unit, address);
	if (index == NO_SCOPE)
		return unit_line_at(unit, address);
	const struct source_line declared = declaration_of(unit, &unit->scopes.items[index].die);
	return declared.file ? declared : unit_line_at(unit, address);
}

Dwarf_Die *debug_info_function_entry(struct debug_info *info, uint64_t address)
{
	struct dwarf_unit *unit = unit_at(info, address);
	const uint32_t index = unit && !unit->split ? unit_function_at(unit, address) : NO_SCOPE;

	return index == NO_SCOPE ? NULL : &unit->scopes.items[index].die;
}

bool debug_info_has_fortran_suffix(struct debug_info *info, uint64_t address, const char *symbol)
{
	struct dwarf_unit *unit = unit_at(info, address);
	const uint32_t index = unit ? unit_function_at(unit, address) : NO_SCOPE;

	return index != NO_SCOPE &&
	       function_has_fortran_suffix(&unit->scopes.items[index].die, symbol);
}

struct callee {
	const char *symbol; /* NULL for a call through a pointer */
	uint64_t entry;	    /* or 0 */
};

static struct callee callee_of(struct debug_info *info, const struct dwarf_unit *unit,
			       struct call_site *call)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr base, start, end;
	Dwarf_Die die;

	if ((!dwarf_attr(&call->die, DW_AT_call_origin, &attribute) &&
	     !dwarf_attr(&call->die, DW_AT_abstract_origin, &attribute)) ||
	    !dwarf_formref_die(&attribute, &die))
		return (struct callee){ 0 };
	const char *symbol = function_linkage_name(&die);
	if (!symbol)
		symbol = dwarf_diename(&die);
	if (split_code_ranges(unit->code, &die, 0, &base, &start, &end) > 0 && start > 1 &&
	    start < end)
		return (struct callee){ symbol, start };
	if (info->unread_symbols)
		entry_points_add(&info->entry_points, TAKE(info->unread_symbols));
	return (struct callee){ symbol, entry_points_find(&info->entry_points, symbol) };
}

uint64_t debug_info_call_target(struct debug_info *info, uint64_t address)
{
	struct dwarf_unit *unit = unit_at(info, address);
	const struct map_entry *index = unit ? map_find(&unit->call_indexes, address) : NULL;

	return index ? callee_of(info, unit, &unit->calls.items[index->value - 1]).entry : 0;
}

bool debug_info_jumps_to(struct debug_info *info, uint64_t entry, const char *symbol,
			 uint64_t target, uint64_t *ret_site)
{
	struct dwarf_unit *unit = unit_at(info, entry);
	size_t jumps = 0;
	bool is_found = false;

	if (!unit)
		return false;
	const uint32_t function = unit_function_at(unit, entry);
	AUTO_FREE char *name = xstrndup(symbol, strcspn(symbol, "@"));
	vector_for_each (call, &unit->calls) {
		if (!call->is_tail || call->function != function)
			continue;
		const struct callee callee = callee_of(info, unit, call);
		is_found |= callee.entry && target
				    ? callee.entry == target
				    : callee.symbol && text_equal(callee.symbol, name);
		*ret_site = jumps++ ? 0 : call->address;
	}
	return is_found;
}

void debug_info_find_copies(struct debug_info *info,
			    bool (*is_wanted)(void *context, const char *name), void *context,
			    code_ranges *ranges)
{
	vector_for_each (unit, &info->units) {
		const uint32_t index = (uint32_t)(unit - info->units.items);

		if (!unit->is_read)
			warn(info, PARTLY_MISSING, unit_read(unit, &info->splits));
		vector_for_each (span, &unit->spans) {
			struct scope *scope = &unit->scopes.items[span->owner];

			if (is_wanted(context, function_of(info, unit, &scope->die)->name) &&
			    owner_of(info, span->start) == index)
				code_ranges_add(ranges, span->start, span->end - span->start, NULL);
		}
		vector_for_each (call, &unit->calls) {
			const char *name =
				call->is_tail ? NULL : callee_of(info, unit, call).symbol;

			if (name && is_wanted(context, name) &&
			    owner_of(info, call->address) == index)
				code_ranges_add(ranges, call->address, 1, NULL);
		}
	}
}

bool debug_info_find_md5(struct debug_info *info, const char *path, uint8_t ret[MD5_SIZE])
{
	return info->units.count && source_list_find_md5(info->own.dwarf, path, ret);
}

static int by_address(const void *left, const void *right)
{
	return COMPARE(((const struct line_range *)left)->start,
		       ((const struct line_range *)right)->start);
}

line_table debug_info_lines(struct debug_info *info, const char *file, uint64_t start, uint64_t end)
{
	AUTO_FREE bool *is_wanted = xcalloc(info->units.count + 1, sizeof(*is_wanted));
	line_table table = { 0 };

	vector_for_each (span, &info->spans)
		is_wanted[span->owner] |= span->start < end && span->end > start;
	for (uint32_t unit = 0; unit < info->units.count; unit++) {
		size_t kept = table.count;

		if (is_wanted[unit])
			unit_add_lines(&info->units.items[unit], file, start, end, &table);
		for (size_t i = kept; i < table.count; i++)
			if (owner_of(info, table.items[i].start) == unit)
				table.items[kept++] = table.items[i];
		table.count = kept;
	}
	vector_sort(&table, by_address);
	return table;
}
