#include "config.h"

#include "viewer/symbols/dwarf_unit.h"

#include <dwarf.h>

#include "collector/base/file.h"
#include "collector/base/text.h"

enum {
	MAX_NESTING = 1024
};

int spans_add(span_list *spans, const struct split_code *code, Dwarf_Die *die, uint32_t owner)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;
	int count = 0;

	if (!dwarf_hasattr(die, DW_AT_high_pc) && !dwarf_hasattr(die, DW_AT_ranges))
		return 0;
	while ((next = split_code_ranges(code, die, next, &base, &start, &end)) > 0) {
		/* Linkers move the code that they discard to 0, 1 or the very end. */
		if (start > 1 && start < end) {
			vector_push(spans, (struct span){ start, end, 0, owner });
			count++;
		}
	}
	return next < 0 ? -1 : count;
}

static int by_start(const void *left, const void *right)
{
	return COMPARE(((const struct span *)left)->start, ((const struct span *)right)->start);
}

void spans_sort(span_list *spans)
{
	vector_sort(spans, by_start);
	for (size_t i = 0; i < spans->count; i++)
		spans->items[i].reach = MAX(spans->items[i].end, i ? spans->items[i - 1].reach : 0);
}

const struct span *spans_next(const span_list *spans, uint64_t address, const struct span *span)
{
	size_t index = span ? (size_t)(span - spans->items) : 0;

	for (size_t left = span ? 0 : spans->count; left;) {
		const size_t half = left / 2;
		const bool is_later = spans->items[index + half].start <= address;

		index += is_later ? half + 1 : 0;
		left = is_later ? left - half - 1 : half;
	}
	while (index-- && spans->items[index].reach > address)
		if (spans->items[index].end > address)
			return &spans->items[index];
	return NULL;
}

void path_pool_deinit(struct path_pool *paths)
{
	map_for_each (entry, &paths->by_text)
		free(entry->pointer);
	map_deinit(&paths->by_text);
	map_deinit(&paths->by_origin);
}

/* Units reach one header by different ways, such as `a/../x.h` and `./x.h`. */
static char *normalised(char *path)
{
	struct buffer out = { 0 };
	const size_t root = *path == '/';
	size_t removable = 0;

	buffer_append(&out, "/", root);
	for (const char *part; (part = strsep(&path, "/"));) {
		const bool is_up = text_equal(part, "..");

		if (is_up && removable) {
			removable--;
			while (out.size > root && out.data[--out.size] != '/')
				continue;
		} else if (*part && !text_equal(part, ".")) {
			buffer_printf(&out, "%s%s", out.size > root ? "/" : "", part);
			removable += !is_up;
		}
	}
	return buffer_take_string(&out);
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

/* libdw has put the unit's directory before the names of the files in it, but not of others. */
static char *full_path(Dwarf_Die *unit, const char *name)
{
	const char *directory = text_of(unit, DW_AT_comp_dir);

	if (directory && text_starts_with(name, directory) && name[strlen(directory)] == '/')
		directory = NULL;
	return path_join(directory, name);
}

static const char *intern(struct path_pool *paths, Dwarf_Die *unit, const char *name)
{
	if (!name || text_equal(name, "???"))
		return NULL;
	struct map_entry *known = map_insert(&paths->by_origin, (uintptr_t)name);
	if (known->pointer)
		return known->pointer;

	AUTO_FREE char *joined = full_path(unit, name);
	AUTO_FREE char *path = normalised(joined);
	uint64_t key = hash_bytes(path, strlen(path));
	while ((known->pointer = map_get(&paths->by_text, key)) &&
	       !text_equal(known->pointer, path))
		key = hash_next(key);
	if (!known->pointer)
		known->pointer = map_insert(&paths->by_text, key)->pointer = TAKE(path);
	return known->pointer;
}

static struct error *find_split_tree(struct dwarf_unit *unit, struct split_search *splits)
{
	if (!split_is_skeleton(&unit->die))
		return NULL;
	unit->split = NEW(struct found_split);
	struct error *err = split_search_find(splits, &unit->die, unit->split);
	if (err)
		return err;
	unit->tree = unit->split->unit.tree;
	unit->code = NEW(struct split_code);
	*unit->code = split_code_of(&unit->die, &unit->tree, unit->split->unit.range_lists);
	return NULL;
}

struct level {
	Dwarf_Die die;
	uint32_t scope; /* that it is in */
};

static uint32_t outermost(const struct dwarf_unit *unit, uint32_t scope)
{
	while (scope != NO_SCOPE && unit->scopes.items[scope].caller != NO_SCOPE)
		scope = unit->scopes.items[scope].caller;
	return scope;
}

static void add_call(struct dwarf_unit *unit, Dwarf_Die *die, uint32_t scope)
{
	const bool is_gnu = dwarf_tag(die) == DW_TAG_GNU_call_site;
	const uint64_t after =
		split_code_address(unit->code, die, is_gnu ? DW_AT_low_pc : DW_AT_call_return_pc);
	const struct call_site call = {
		.die = *die,
		.address = after ? after - 1 : split_code_address(unit->code, die, DW_AT_call_pc),
		.function = outermost(unit, scope),
		.is_tail = dwarf_hasattr(die, is_gnu ? DW_AT_GNU_tail_call : DW_AT_call_tail_call),
	};

	vector_push(&unit->calls, call);
	if (after && !call.is_tail)
		map_insert(&unit->call_indexes, call.address)->value = unit->calls.count;
}

/* Sets *@scope to the one that the children of @die are in. False for damage. */
static bool add_scope(struct dwarf_unit *unit, Dwarf_Die *die, uint32_t *scope)
{
	const int tag = dwarf_tag(die);

	if ((tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site) && *scope != NO_SCOPE)
		add_call(unit, die, *scope);
	if (tag == DW_TAG_subprogram)
		*scope = NO_SCOPE;
	else if (tag != DW_TAG_inlined_subroutine || *scope == NO_SCOPE)
		return tag != DW_TAG_invalid;
	const int ranges = spans_add(&unit->spans, unit->code, die, unit->scopes.count);
	if (ranges > 0 || tag == DW_TAG_inlined_subroutine) {
		vector_push(&unit->scopes, (struct scope){ *die, *scope });
		*scope = unit->scopes.count - 1;
	}
	return ranges >= 0;
}

static bool read_scopes(struct dwarf_unit *unit)
{
	VECTOR(struct level) pending = { 0 };
	struct level next = { .scope = NO_SCOPE };
	int status = dwarf_child(&unit->tree, &next.die);

	if (status == 0)
		vector_push(&pending, next);
	while (status >= 0 && pending.count) {
		struct level level = pending.items[--pending.count];

		next.scope = level.scope;
		if ((status = dwarf_siblingof(&level.die, &next.die)) == 0)
			vector_push(&pending, next);
		if (status < 0 || pending.count > MAX_NESTING ||
		    !add_scope(unit, &level.die, &next.scope))
			status = -1;
		else if ((status = dwarf_child(&level.die, &next.die)) == 0)
			vector_push(&pending, next);
	}
	vector_deinit(&pending);
	return status >= 0;
}

static void drop_scopes(struct dwarf_unit *unit)
{
	vector_deinit(&unit->scopes);
	vector_deinit(&unit->spans);
	vector_deinit(&unit->calls);
	map_deinit(&unit->call_indexes);
}

struct error *unit_read(struct dwarf_unit *unit, struct split_search *splits)
{
	Dwarf_Lines *lines;
	size_t count;

	unit->is_read = true;
	unit->tree = unit->die;
	struct error *err = find_split_tree(unit, splits);
	if (err)
		return err;
	const bool has_scopes = read_scopes(unit);
	if (!has_scopes)
		drop_scopes(unit);
	spans_sort(&unit->spans);
	if (has_scopes && (!dwarf_hasattr(&unit->die, DW_AT_stmt_list) ||
			   dwarf_getsrclines(&unit->die, &lines, &count) == 0))
		return NULL;
	const char *name = dwarf_diename(&unit->tree);
	return error_new("the DWARF unit of %s is damaged", name ? name : "one source file");
}

void unit_deinit(struct dwarf_unit *unit)
{
	drop_scopes(unit);
	if (unit->split)
		found_split_deinit(unit->split);
	free(TAKE(unit->split));
	free(TAKE(unit->code));
}

uint32_t unit_scope_at(const struct dwarf_unit *unit, uint64_t address)
{
	uint32_t scope = NO_SCOPE;

	for (const struct span *span = NULL; (span = spans_next(&unit->spans, address, span));)
		if (scope == NO_SCOPE || span->owner > scope)
			scope = span->owner;
	return scope;
}

uint32_t unit_function_at(const struct dwarf_unit *unit, uint64_t address)
{
	return outermost(unit, unit_scope_at(unit, address));
}

static struct source_line source_of(struct dwarf_unit *unit, Dwarf_Line *row)
{
	int line;

	if (!row || dwarf_lineno(row, &line))
		return (struct source_line){ 0 };
	const char *file = intern(unit->paths, &unit->die, dwarf_linesrc(row, NULL, NULL));
	return (struct source_line){ file, MAX(line, 0) };
}

struct source_line unit_line_at(struct dwarf_unit *unit, uint64_t address)
{
	return source_of(unit, dwarf_getsrc_die(&unit->die, address));
}

struct source_line unit_place(struct dwarf_unit *unit, Dwarf_Die *die, unsigned file_attribute,
			      unsigned line_attribute)
{
	struct source_line place = { 0 };
	Dwarf_Attribute attribute;
	Dwarf_Word value;
	Dwarf_Files *files;
	Dwarf_Die owner = unit->die;

	if (dwarf_formudata(dwarf_attr_integrate(die, line_attribute, &attribute), &value) == 0)
		place.line = value;
	if (dwarf_formudata(dwarf_attr_integrate(die, file_attribute, &attribute), &value))
		return place;
	/* After dwz or link-time optimisation the attribute may be in another unit. */
	if (attribute.cu != unit->tree.cu &&
	    !dwarf_cu_die(attribute.cu, &owner, NULL, NULL, NULL, NULL, NULL, NULL))
		return place;
	if (dwarf_getsrcfiles(&owner, &files, NULL) == 0)
		place.file = intern(unit->paths,
				    dwarf_hasattr(&owner, DW_AT_comp_dir) ? &owner : &unit->die,
				    dwarf_filesrc(files, value, NULL, NULL));
	return place;
}

void unit_add_lines(struct dwarf_unit *unit, const char *file, uint64_t start, uint64_t end,
		    line_table *table)
{
	Dwarf_Lines *lines;
	size_t count;

	if (dwarf_getsrclines(&unit->die, &lines, &count))
		return;
	for (size_t i = 0; i + 1 < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(lines, i);
		Dwarf_Addr from, to;
		bool is_end;

		if (dwarf_lineaddr(row, &from) || dwarf_lineendsequence(row, &is_end) || is_end ||
		    dwarf_lineaddr(dwarf_onesrcline(lines, i + 1), &to) ||
		    MAX(from, start) >= MIN(to, end))
			continue;
		const struct source_line source = source_of(unit, row);
		if (source.file && (!file || text_equal(source.file, file)))
			vector_push(table,
				    (struct line_range){ MAX(from, start), MIN(to, end), source });
	}
}
