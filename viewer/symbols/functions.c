#include "config.h"

#include "viewer/symbols/functions.h"

#include "collector/base/text.h"
#include "viewer/symbols/clones.h"
#include "viewer/symbols/eh_frame.h"
#include "viewer/symbols/plt.h"
#include "viewer/symbols/segments.h"

#define LAZY_BINDING "<lazy-binding>@plt"

struct function_table {
	Elf *elf;
	struct code_symbols symbols;
	code_ranges code; /* sections, or segments if there are none */
	code_ranges plt_sections;
	code_ranges unwound; /* needed only for code that no symbol covers */
	bool has_sections, has_unwound, is_vdso;
	struct plt plt;
	struct clones clones;
	struct map names; /* those that no string table has, by the start of their function */
};

static bool is_plt_section(const char *name)
{
	return name && (text_starts_with(name, ".plt") || text_equal(name, ".iplt"));
}

/* These return false for damage. */
static bool read_symbol_sections(struct function_table *table, Elf *elf)
{
	bool is_whole = true;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) ||
		    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
			continue;
		const struct symbol_table symbols = symtab_of_section(elf, section);
		is_whole &= symtab_add_code(&symbols, &table->symbols);
	}
	return is_whole;
}

static bool read_code_sections(struct function_table *table)
{
	bool is_whole = true;
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(table->elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(table->elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC))
			continue;
		const char *name = elf_strptr(table->elf, names, header.sh_name);
		is_whole &= name != NULL;
		if (header.sh_type == SHT_RELA) {
			const struct symbol_table symbols = symtab_of_section(
				table->elf, elf_getscn(table->elf, header.sh_link));

			plt_add_relocations(&table->plt, elf_getdata(section, NULL), &symbols);
		} else if (header.sh_flags & SHF_EXECINSTR) {
			code_ranges_add(is_plt_section(name) ? &table->plt_sections : &table->code,
					header.sh_addr, header.sh_size, NULL);
		}
	}
	return is_whole;
}

static bool read_segments(struct function_table *table)
{
	const struct dynamic_tables dynamic = segments_dynamic_tables(table->elf);
	GElf_Ehdr header;

	symtab_add_code(&dynamic.symbols, &table->symbols);
	plt_add_relocations(&table->plt, dynamic.plt_relocations, &dynamic.symbols);
	segments_add_code(table->elf, &table->code);
	return gelf_getehdr(table->elf, &header) && !header.e_shoff;
}

struct function_table *function_table_create(Elf *elf, Elf *extra, bool *ret_is_damaged)
{
	struct function_table *table = NEW(struct function_table);

	table->elf = elf;
	bool is_whole = read_code_sections(table);
	table->has_sections = table->code.count;
	is_whole &= table->has_sections ? read_symbol_sections(table, elf) : read_segments(table);
	is_whole &= !extra || read_symbol_sections(table, extra);
	code_ranges_sort(&table->symbols.sized);
	code_ranges_sort(&table->symbols.labels);
	code_ranges_sort(&table->code);
	code_ranges_sort(&table->plt_sections);
	vector_for_each (symbol, &table->symbols.sized)
		table->is_vdso |= text_starts_with(symbol->name, VDSO_PREFIX);
	*ret_is_damaged = !is_whole;
	return table;
}

void function_table_destroy(struct function_table *table)
{
	if (!table)
		return;
	vector_deinit(&table->symbols.sized);
	vector_deinit(&table->symbols.labels);
	vector_deinit(&table->code);
	vector_deinit(&table->plt_sections);
	vector_deinit(&table->unwound);
	plt_deinit(&table->plt);
	clones_deinit(&table->clones);
	map_for_each (entry, &table->names)
		free(entry->pointer);
	map_deinit(&table->names);
	free(table);
}

static const char *keep_name(struct function_table *table, uint64_t start, const char *name,
			     size_t length, const char *suffix)
{
	struct map_entry *entry = map_insert(&table->names, MIN(start, MAP_NO_KEY - 1));

	if (!entry->pointer)
		entry->pointer = xasprintf("%.*s%s", (int)length, name, suffix);
	return entry->pointer;
}

static struct code_range function_of_symbol(struct function_table *table,
					    const struct code_range *symbol)
{
	struct code_range function =
		*clones_original(&table->clones, &table->symbols.sized, symbol);
	size_t length;
	const char *name = clone_source_name(function.name, &length);

	function.name = name[length] ? keep_name(table, function.start, name, length, "") : name;
	function.is_part = clone_is_part(symbol->name);
	return function;
}

static struct code_range function_of_stub(struct function_table *table, const struct plt_stub *stub)
{
	struct code_range function = { .start = stub->start, .end = stub->start + stub->size };
	const struct code_range *resolver =
		code_ranges_before(&table->symbols.sized, stub->target.resolver);
	const char *name = stub->target.name;

	if (!name)
		name = resolver && resolver->start == stub->target.resolver ? resolver->name
									    : "<ifunc>";
	function.name = keep_name(table, stub->start, name, strcspn(name, "@"), "@plt");
	return function;
}

static uint64_t end_before(const code_ranges *ranges, uint64_t address)
{
	const struct code_range *range = code_ranges_before(ranges, address);

	return range ? range->reach : 0;
}

/* Code that neither a symbol nor an unwind table bounds starts where the last known code ends. */
static struct code_range gap_at(const struct function_table *table, uint64_t address)
{
	const struct code_range *section = code_ranges_find(&table->code, address);
	const uint64_t after_table = end_before(&table->unwound, address);
	const uint64_t start = section ? MAX(section->start, after_table) : address;

	return (struct code_range){ .start = start, .end = start };
}

/* Some kernels export only a jump to the function that does the work. */
static const struct code_range *vdso_entry_to(const struct function_table *table, uint64_t start)
{
	vector_for_each (symbol, &table->symbols.sized)
		if (text_starts_with(symbol->name, VDSO_PREFIX) &&
		    plt_direct_jump(table->elf, symbol->start) == start)
			return symbol;
	return NULL;
}

static void read_unwound(struct function_table *table)
{
	if (!table->has_unwound) {
		table->has_unwound = true;
		eh_frame_add_ranges(table->elf, &table->unwound);
		code_ranges_sort(&table->unwound);
	}
}

static struct code_range function_without_symbol(struct function_table *table, uint64_t address)
{
	read_unwound(table);
	const struct code_range *unwound = code_ranges_find(&table->unwound, address);
	const struct code_range *label = code_ranges_before(&table->symbols.labels, address);
	const uint64_t after_symbol = end_before(&table->symbols.sized, address);
	struct code_range function = unwound ? *unwound : gap_at(table, address);

	function.start = MAX(function.start, after_symbol);
	if (label && label->start >= function.start) {
		function.start = label->start;
		function.name = label->name;
	}
	function.end = MAX(function.end, function.start);
	const struct code_range *entry =
		table->is_vdso && !function.name ? vdso_entry_to(table, function.start) : NULL;
	return entry ? function_of_symbol(table, entry) : function;
}

struct code_range function_table_find(struct function_table *table, uint64_t address)
{
	const struct code_range *plt = code_ranges_find(&table->plt_sections, address);
	const struct code_range *symbol = code_ranges_find(&table->symbols.sized, address);
	struct plt_stub stub;

	if (symbol && !plt)
		return function_of_symbol(table, symbol);
	if ((plt || !table->has_sections) &&
	    plt_find_stub(&table->plt, table->elf, address, plt ? plt->start : 0, &stub))
		return function_of_stub(table, &stub);
	if (plt && !plt_find_stub(&table->plt, table->elf, plt->start, plt->start, &stub))
		return (struct code_range){ .start = plt->start,
					    .end = plt->start,
					    .name = LAZY_BINDING };
	return function_without_symbol(table, address);
}

code_ranges function_table_pieces(struct function_table *table)
{
	const code_ranges *sized = &table->symbols.sized;
	code_ranges pieces = { 0 };
	size_t kept = 0;

	read_unwound(table);
	vector_for_each (symbol, sized)
		if (code_ranges_before(sized, symbol->start) == symbol)
			vector_push(&pieces, *symbol);
	vector_for_each (range, &table->unwound)
		if (!code_ranges_find(sized, range->start) &&
		    !code_ranges_find(&table->plt_sections, range->start))
			vector_push(&pieces, *range);
	code_ranges_sort(&pieces);
	/* A symbol inside another takes over from it, and so must reach as far. */
	vector_for_each (piece, &pieces) {
		piece->end = piece->reach;
		if (piece != &vector_last(&pieces))
			piece->end = MIN(piece->end, piece[1].start);
		piece->reach = piece->end;
		if (piece->start < piece->end)
			pieces.items[kept++] = *piece;
	}
	pieces.count = kept;
	return pieces;
}

const char *function_table_slot_name(const struct function_table *table, uint64_t address)
{
	const struct map_entry *slot = map_find(&table->plt.by_slot, address);

	return slot ? table->plt.targets.items[slot->value].name : NULL;
}

void function_table_aliases(const struct function_table *table, uint64_t start, text_list *symbols)
{
	const code_ranges *sized = &table->symbols.sized;
	const struct code_range *shown = code_ranges_before(sized, start);

	for (size_t i = shown ? shown - sized->items : 0; i && sized->items[i - 1].start == start;
	     i--) {
		const char *name = sized->items[i - 1].name, *later = sized->items[i].name;
		const size_t length = strcspn(name, "@");

		/* A name may be in several tables, and have several versions. */
		if (length != strcspn(later, "@") || strncmp(name, later, length) != 0)
			vector_push(symbols, name);
	}
}

uint64_t function_table_linker_names(const struct function_table *table, uint64_t address,
				     text_list *symbols)
{
	const struct code_range *symbol = code_ranges_find(&table->symbols.sized, address);

	if (!symbol)
		return 0;
	vector_push(symbols, symbol->name);
	function_table_aliases(table, symbol->start, symbols);
	return symbol->end - symbol->start;
}
