#include "config.h"

#include "viewer/symbols/layouts.h"

#include <dwarf.h>
#include <inttypes.h>

#include "collector/base/buffer.h"
#include "collector/base/cleanup.h"
#include "collector/base/text.h"
#include "viewer/symbols/dwarf_name.h"

enum {
	MAX_NESTING = 32,
	MAX_ENTRIES = 1 << 14, /* that are visited for one type */
	MAX_MERGED_NAME = 120,
};

struct flattening {
	struct type_layout *layout;
	size_t entries;
};

bool type_of_entry(Dwarf_Die *entry, Dwarf_Die *ret)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), ret);
}

static bool find_number(Dwarf_Die *die, unsigned name, Dwarf_Word *ret)
{
	Dwarf_Attribute attribute;

	return !dwarf_formudata(dwarf_attr(die, name, &attribute), ret);
}

static const char *keyword_of(Dwarf_Die *type)
{
	switch (dwarf_tag(type)) {
	case DW_TAG_structure_type:
		return "struct";
	case DW_TAG_class_type:
		return "class";
	case DW_TAG_union_type:
		return "union";
	default:
		return NULL;
	}
}

static void append_bounds(struct buffer *out, Dwarf_Die *array)
{
	Dwarf_Die range;
	Dwarf_Word count;

	for (int end = dwarf_child(array, &range); !end; end = dwarf_siblingof(&range, &range)) {
		if (find_number(&range, DW_AT_count, &count))
			buffer_printf(out, "[%" PRIu64 "]", count);
		else if (find_number(&range, DW_AT_upper_bound, &count) &&
			 !dwarf_hasattr(&range, DW_AT_lower_bound))
			buffer_printf(out, "[%" PRIu64 "]", count + 1);
		else
			buffer_append_string(out, "[]");
	}
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING
static void append_type(struct buffer *out, Dwarf_Die *type, unsigned depth)
{
	const int tag = dwarf_tag(type);
	const char *name = dwarf_diename(type);
	Dwarf_Die inner;

	if (keyword_of(type) || tag == DW_TAG_enumeration_type) {
		buffer_printf(out, "%s %s", keyword_of(type) ?: "enum", name ?: "{...}");
		return;
	}
	if (name || tag == DW_TAG_subroutine_type || depth == MAX_NESTING) {
		buffer_append_string(out, name ?: "function");
		return;
	}
	if (type_of_entry(type, &inner))
		append_type(out, &inner, depth + 1);
	else
		buffer_append_string(out, "void");
	if (tag == DW_TAG_pointer_type)
		buffer_append_string(out, text_ends_with(buffer_string(out), "*") ? "*" : " *");
	else if (tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type)
		buffer_append_string(out, " &");
	else if (tag == DW_TAG_array_type)
		append_bounds(out, type);
}

char *type_name(Dwarf_Die *type)
{
	struct buffer text = { 0 };

	append_type(&text, type, 0);
	return buffer_take_string(&text);
}

/* False for a static member, and for a virtual base, whose place is computed. */
static bool place_member(Dwarf_Die *member, Dwarf_Word *offset, Dwarf_Word *size)
{
	Dwarf_Word bits, first_bit, from_top;

	*offset = 0;
	if (dwarf_hasattr(member, DW_AT_declaration) ||
	    (dwarf_hasattr(member, DW_AT_data_member_location) &&
	     !find_number(member, DW_AT_data_member_location, offset)))
		return false;
	if (!find_number(member, DW_AT_bit_size, &bits))
		return true;
	if (find_number(member, DW_AT_bit_offset, &from_top))
		first_bit = 8 * (*offset + *size) - from_top - bits;
	else if (!find_number(member, DW_AT_data_bit_offset, &first_bit))
		return true;
	*offset = first_bit / 8;
	*size = (first_bit % 8 + bits + 7) / 8;
	return true;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING
static void add_members(struct flattening *state, Dwarf_Die *whole, const char *prefix,
			uint64_t start, unsigned depth)
{
	Dwarf_Die member, type, peeled;

	for (int end = dwarf_child(whole, &member); !end && state->entries++ < MAX_ENTRIES;
	     end = dwarf_siblingof(&member, &member)) {
		const int tag = dwarf_tag(&member);
		Dwarf_Word offset, size;

		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    !type_of_entry(&member, &type) || dwarf_peel_type(&type, &peeled))
			continue;
		if (dwarf_aggregate_size(&peeled, &size))
			size = 0;
		if (!place_member(&member, &offset, &size) || offset > state->layout->size - start)
			continue;

		/* The insides of a library's type, such as a mutex, say nothing. */
		const char *own = dwarf_diename(&member), *file = dwarf_decl_file(&peeled);
		const bool is_opaque =
			own &&
			(dwarf_tag(&peeled) == DW_TAG_union_type ||
			 (file && text_starts_with(file, "/usr/") && strstr(file, "/include/")));
		AUTO_FREE char *name =
			xasprintf("%s%s%s", prefix, *prefix && own ? "." : "", own ?: "");
		if (keyword_of(&peeled) && size && !is_opaque && depth < MAX_NESTING)
			add_members(state, &peeled, name, start + offset, depth + 1);
		else if (size || dwarf_tag(&peeled) == DW_TAG_array_type)
			vector_push(&state->layout->members,
				    (struct layout_member){
					    TAKE(name), type_name(&type), start + offset,
					    MIN(size, state->layout->size - start - offset) });
	}
}

static int by_offset(const void *left, const void *right)
{
	const struct layout_member *a = left, *b = right;

	if (a->offset != b->offset)
		return COMPARE(a->offset, b->offset);
	return a->size != b->size ? COMPARE(a->size, b->size) : strcmp(a->name, b->name);
}

static void merge_into(struct layout_member *kept, struct layout_member *other)
{
	if (!text_ends_with(kept->name, "...")) {
		AUTO_FREE char *names =
			xasprintf("%s|%s", kept->name,
				  strlen(kept->name) > MAX_MERGED_NAME ? "..." : other->name);

		string_replace(&kept->name, names);
	}
	if (!text_equal(kept->type, other->type))
		string_replace(&kept->type, "(several)");
	kept->size = MAX(kept->size, other->offset + other->size - kept->offset);
	free(other->name);
	free(other->type);
}

static void merge_overlaps(struct type_layout *layout)
{
	struct layout_member *members = layout->members.items;
	size_t kept = 0;

	vector_sort(&layout->members, by_offset);
	for (size_t i = 0; i < layout->members.count; i++) {
		if (kept && members[i].offset < members[kept - 1].offset + members[kept - 1].size)
			merge_into(&members[kept - 1], &members[i]);
		else
			members[kept++] = members[i];
	}
	layout->members.count = kept;
	layout->is_open_ended =
		kept && (!members[kept - 1].size || text_ends_with(members[kept - 1].type, "[1]"));
}

static void layout_destroy(struct type_layout *layout)
{
	vector_for_each (member, &layout->members) {
		free(member->name);
		free(member->type);
	}
	vector_deinit(&layout->members);
	free(layout->name);
	free(layout);
}

static uint64_t shape_of(const struct type_layout *layout)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	buffer_printf(&text, "%s %" PRIu64, layout->name, layout->size);
	vector_for_each (member, &layout->members)
		buffer_printf(&text, " %s %" PRIu64, member->name, member->offset);
	return hash_bytes(text.data, text.size);
}

static struct type_layout *make_layout(struct layouts *layouts, Dwarf_Die *type, const char *alias)
{
	Dwarf_Word size;

	if (!keyword_of(type) || dwarf_aggregate_size(type, &size) || !size || size > INT64_MAX)
		return NULL;
	struct type_layout *layout = NEW(struct type_layout);
	AUTO_FREE char *name = function_source_name(type);
	layout->size = size;
	layout->name = !dwarf_diename(type) && alias ? xstrdup(alias)
						     : xasprintf("%s %s", keyword_of(type), name);
	add_members(&(struct flattening){ layout, 0 }, type, "", 0, 0);
	merge_overlaps(layout);

	struct map_entry *same = map_insert(&layouts->by_shape, shape_of(layout));
	if (same->pointer)
		layout_destroy(layout);
	else
		same->pointer = layout;
	layout = same->pointer;
	return layout->members.count ? layout : NULL;
}

const struct type_layout *layouts_of(struct layouts *layouts, Dwarf_Die *type)
{
	const char *alias = NULL;
	Dwarf_Die at = *type;

	for (unsigned depth = 0; !keyword_of(&at); depth++) {
		const int tag = dwarf_tag(&at);

		alias = tag == DW_TAG_typedef ? dwarf_diename(&at) : alias;
		if (depth == MAX_NESTING ||
		    (tag != DW_TAG_typedef && tag != DW_TAG_array_type &&
		     tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
		     tag != DW_TAG_atomic_type) ||
		    !type_of_entry(&at, &at))
			return NULL;
	}
	if (!map_find(&layouts->by_entry, (uintptr_t)at.addr)) {
		struct type_layout *layout = make_layout(layouts, &at, alias);

		map_insert(&layouts->by_entry, (uintptr_t)at.addr)->pointer = layout;
	}
	return map_get(&layouts->by_entry, (uintptr_t)at.addr);
}

const struct type_layout *layouts_of_target(struct layouts *layouts, Dwarf_Die *type)
{
	Dwarf_Die pointer, target;

	if (dwarf_peel_type(type, &pointer))
		return NULL;
	const int tag = dwarf_tag(&pointer);
	return (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
		tag == DW_TAG_rvalue_reference_type) &&
			       type_of_entry(&pointer, &target)
		       ? layouts_of(layouts, &target)
		       : NULL;
}

const struct layout_member *layout_member_at(const struct type_layout *layout, uint64_t offset)
{
	if (layout->is_open_ended && offset >= vector_last(&layout->members).offset)
		return &vector_last(&layout->members);
	offset %= layout->size;
	vector_for_each (member, &layout->members)
		if (offset - member->offset < member->size)
			return member;
	return NULL;
}

void layouts_deinit(struct layouts *layouts)
{
	map_for_each (entry, &layouts->by_shape)
		layout_destroy(entry->pointer);
	map_deinit(&layouts->by_shape);
	map_deinit(&layouts->by_entry);
}
