#include "config.h"

#include "viewer/symbols/dwarf_name.h"

#include <dwarf.h>

#include "collector/base/buffer.h"
#include "viewer/symbols/demangle.h"

enum {
	MAX_REFERENCES = 16, /* damage can make a cycle of them */
	MAX_NAME_LENGTH = 4096,
};

const char *function_linkage_name(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	if (!dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute) &&
	    !dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute))
		return NULL;
	return dwarf_formstring(&attribute);
}

Dwarf_Die function_origin(Dwarf_Die *die)
{
	Dwarf_Die origin = *die, next;
	Dwarf_Attribute attribute;

	for (int i = 0; i < MAX_REFERENCES; i++) {
		if ((!dwarf_attr(&origin, DW_AT_abstract_origin, &attribute) &&
		     !dwarf_attr(&origin, DW_AT_specification, &attribute)) ||
		    !dwarf_formref_die(&attribute, &next))
			break;
		origin = next;
	}
	return origin;
}

/* Entries do not name their parents. Step from @parent to its child that is or holds @die. */
static bool step_towards(Dwarf_Die *parent, const Dwarf_Die *die)
{
	Dwarf_Die child, next;

	if (dwarf_child(parent, &child))
		return false;
	while (dwarf_siblingof(&child, &next) == 0 && next.addr <= die->addr)
		child = next;
	*parent = child;
	return child.addr < die->addr;
}

static const char *qualifier_of(Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);

	switch (dwarf_tag(die)) {
	case DW_TAG_namespace:
		return name ? name : "(anonymous namespace)";
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		return name ? name : "{unnamed type}";
	case DW_TAG_module:
	case DW_TAG_subprogram:
		return name;
	default:
		return NULL;
	}
}

static bool is_in_fortran(Dwarf_Die *unit)
{
	const int language = dwarf_srclang(unit);

	return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
	       language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
	       language == DW_LANG_Fortran08;
}

static bool is_in_c(Dwarf_Die *unit)
{
	const int language = dwarf_srclang(unit);

	return language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
}

bool function_has_fortran_suffix(Dwarf_Die *die, const char *symbol)
{
	const char *name = dwarf_diename(die);
	Dwarf_Die origin = function_origin(die), unit;

	return name && is_with_underscore(symbol, name) &&
	       dwarf_diecu(&origin, &unit, NULL, NULL) && is_in_fortran(&unit);
}

char *function_source_name(Dwarf_Die *die)
{
	struct buffer text = { 0 };
	Dwarf_Die origin = function_origin(die), scope;
	const char *name = dwarf_diename(die);

	if (dwarf_diecu(&origin, &scope, NULL, NULL) && !is_in_c(&scope)) {
		while (text.size < MAX_NAME_LENGTH && step_towards(&scope, &origin)) {
			const char *qualifier = qualifier_of(&scope);

			if (qualifier)
				buffer_printf(&text, "%.*s::", MAX_NAME_LENGTH, qualifier);
		}
	}
	buffer_printf(&text, "%.*s", MAX_NAME_LENGTH, name && *name ? name : "<unnamed>");
	return buffer_take_string(&text);
}
