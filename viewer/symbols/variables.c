#include "config.h"

#include "viewer/symbols/variables.h"

#include <dwarf.h>
#include <inttypes.h>

#include "collector/base/buffer.h"
#include "collector/base/text.h"
#include "viewer/symbols/debug_info.h"
#include "viewer/symbols/demangle.h"
#include "viewer/symbols/symtab.h"

enum {
	MAX_NESTING = 64 /* of scopes, and of types */
};

struct variables {
	code_ranges symbols;
	VECTOR(Dwarf_Die) entries;
	struct map entry_indexes; /* by address */
};

static void add_symbols(struct variables *variables, Elf *elf)
{
	GElf_Shdr header;
	GElf_Sym symbol;

	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) ||
		    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
			continue;
		const struct symbol_table table = symtab_of_section(elf, section);
		for (int i = 0; gelf_getsym(table.entries, i, &symbol); i++) {
			const char *name = symtab_get(&table, i, &symbol);

			if (name && *name && symbol.st_size && symbol.st_shndx != SHN_UNDEF &&
			    GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
				code_ranges_add(&variables->symbols, symbol.st_value,
						symbol.st_size, name);
		}
	}
}

static bool find_address(Dwarf_Die *die, Dwarf_Addr *ret)
{
	Dwarf_Attribute location, indexed;
	Dwarf_Op *operations;
	size_t count;

	if (!dwarf_attr(die, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &operations, &count) || count != 1)
		return false;
	*ret = operations->number;
	if (operations->atom == DW_OP_addrx || operations->atom == DW_OP_GNU_addr_index)
		return !dwarf_getlocation_attr(&location, operations, &indexed) &&
		       !dwarf_formaddr(&indexed, ret);
	return operations->atom == DW_OP_addr;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING
static void add_entries(struct variables *variables, Dwarf_Die *scope, unsigned depth)
{
	Dwarf_Die die;
	Dwarf_Addr address;

	for (int end = depth == MAX_NESTING || dwarf_child(scope, &die); !end;
	     end = dwarf_siblingof(&die, &die)) {
		const int tag = dwarf_tag(&die);

		if (tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram ||
		    tag == DW_TAG_lexical_block)
			add_entries(variables, &die, depth + 1);
		if (tag == DW_TAG_variable && find_address(&die, &address) &&
		    address != MAP_NO_KEY) {
			map_insert(&variables->entry_indexes, address)->value =
				variables->entries.count;
			vector_push(&variables->entries, die);
		}
	}
}

struct variables *variables_create(struct symbols *symbols, struct module *module)
{
	struct image *image = module ? symbols_image(symbols, module) : NULL;
	Dwarf_Die die;

	if (!image)
		return NULL;
	struct variables *variables = NEW(struct variables);
	add_symbols(variables, image_elf(image));
	if (image_debug_elf(image) != image_elf(image))
		add_symbols(variables, image_debug_elf(image));
	code_ranges_sort(&variables->symbols);

	Dwarf *dwarf = debug_info_dwarf(symbols_debug_info(symbols, module));
	for (Dwarf_CU *unit = NULL;
	     dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL);)
		add_entries(variables, &die, 0);
	return variables;
}

void variables_destroy(struct variables *variables)
{
	if (!variables)
		return;
	vector_deinit(&variables->symbols);
	vector_deinit(&variables->entries);
	map_deinit(&variables->entry_indexes);
	free(variables);
}

/* The way into a variable so far: what is sought lies at `offset` in a `type` of `size` bytes. */
struct descent {
	struct buffer name;
	Dwarf_Die type;
	Dwarf_Word size, offset;
};

static bool find_type(Dwarf_Die *die, Dwarf_Die *ret, Dwarf_Word *ret_size)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), ret) &&
	       !dwarf_peel_type(ret, ret) && !dwarf_aggregate_size(ret, ret_size) && *ret_size;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name, Dwarf_Word absent)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? absent : value;
}

static bool enter_element(struct descent *descent)
{
	Dwarf_Die element, range;
	Dwarf_Word size;

	if (!find_type(&descent->type, &element, &size))
		return false;
	for (int end = dwarf_child(&descent->type, &range); !end;
	     end = dwarf_siblingof(&range, &range)) {
		const Dwarf_Word count =
			number_of(&range, DW_AT_count, number_of(&range, DW_AT_upper_bound, 0) + 1);

		if (!count || descent->size / count < size)
			return false;
		descent->size /= count;
		buffer_printf(&descent->name, "[%" PRIu64 "]", descent->offset / descent->size);
		descent->offset %= descent->size;
	}
	descent->type = element;
	return descent->size == size;
}

/* Base classes, unnamed members and the reserved names inside a library's types say nothing. */
static void append_member(struct buffer *name, const char *member)
{
	if (member && !(member[0] == '_' && (member[1] == '_' || member[1] == 'M')))
		buffer_printf(name, ".%s", member);
}

static bool enter_member(struct descent *descent, uint64_t wanted)
{
	Dwarf_Die member, type;
	Dwarf_Word size;

	for (int end = dwarf_child(&descent->type, &member); !end;
	     end = dwarf_siblingof(&member, &member)) {
		const int tag = dwarf_tag(&member);
		const Dwarf_Word start = number_of(&member, DW_AT_data_member_location, 0);

		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    dwarf_hasattr(&member, DW_AT_declaration) || start > descent->offset ||
		    !find_type(&member, &type, &size) || descent->offset - start + wanted > size)
			continue;
		append_member(&descent->name, dwarf_diename(&member));
		*descent = (struct descent){ descent->name, type, size, descent->offset - start };
		return true;
	}
	return false;
}

static void descend(struct descent *descent, uint64_t wanted)
{
	for (unsigned depth = 0; depth < MAX_NESTING; depth++) {
		const bool is_array = dwarf_tag(&descent->type) == DW_TAG_array_type;

		/* A structure that holds nothing else is as good a name as its member. */
		if (descent->size <= wanted ||
		    !(is_array ? enter_element(descent) : enter_member(descent, wanted)))
			return;
	}
}

bool variables_find(struct variables *variables, uint64_t address, struct variable *ret)
{
	const struct code_range *symbol = code_ranges_find(&variables->symbols, address);

	if (!symbol)
		return false;
	const struct map_entry *known = map_find(&variables->entry_indexes, symbol->start);
	*ret = (struct variable){ symbol->start, symbol->end - symbol->start, symbol->name,
				  known ? &variables->entries.items[known->value] : NULL };
	return true;
}

char *variable_name(const struct variable *variable)
{
	char *name = demangle_symbol(variable->symbol);

	/* GCC numbers the static variables of C functions: `lock.3`. */
	if (variable->entry && dwarf_diename(variable->entry) && strchr(name, '.'))
		string_replace(&name, dwarf_diename(variable->entry));
	return name;
}

char *variables_name(struct variables *variables, uint64_t address, uint64_t size)
{
	struct variable variable;

	if (!variables_find(variables, address, &variable))
		return NULL;
	AUTO_FREE char *name = variable_name(&variable);
	struct descent descent = { .offset = address - variable.start };

	buffer_append_string(&descent.name, name);
	if (variable.entry && find_type(variable.entry, &descent.type, &descent.size))
		descend(&descent, size);
	if (descent.offset)
		buffer_printf(&descent.name, "+0x%" PRIx64, descent.offset);
	return buffer_take_string(&descent.name);
}
