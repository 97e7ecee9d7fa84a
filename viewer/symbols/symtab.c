#include "config.h"

#include "viewer/symbols/symtab.h"

#include "collector/base/text.h"

/* What counts against a name when it has aliases; each outweighs all those before it. */
enum {
	IS_WEAK = 1,
	IS_LOCAL = 2,
	PER_UNDERSCORE = 4,
	MAX_UNDERSCORES = 3,
	IS_OBSOLETE = 16, /* kept for old programs, as `cfree` is */
	IS_INTERNAL = 32, /* `f.localalias`, and glibc's `__GI_f` */
};

enum {
	VERSION_HIDDEN = 0x8000
};

struct symbol_table symtab_of_section(Elf *elf, Elf_Scn *section)
{
	struct symbol_table table = { 0 };
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header))
		return table;
	table.entries = elf_getdata(section, NULL);
	table.strings = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
	for (Elf_Scn *other = NULL; (other = elf_nextscn(elf, other));)
		if (gelf_getshdr(other, &header) && header.sh_type == SHT_GNU_versym &&
		    header.sh_link == elf_ndxscn(section))
			table.versions = elf_getdata(other, NULL);
	return table;
}

const char *symtab_get(const struct symbol_table *table, size_t index, GElf_Sym *ret)
{
	const Elf_Data *strings = table->strings;

	if (!strings || !strings->d_buf || !gelf_getsym(table->entries, (int)index, ret) ||
	    ret->st_name >= strings->d_size)
		return NULL;
	const char *text = strings->d_buf;
	return text[strings->d_size - 1] ? NULL : text + ret->st_name;
}

static uint8_t obscurity_of(const char *name, const GElf_Sym *symbol, GElf_Versym version)
{
	const int binding = GELF_ST_BIND(symbol->st_info);
	const char *at = strchr(name, '@');

	/* Its alias is the name of the C library's function that calls it. */
	if (text_starts_with(name, VDSO_PREFIX))
		return 0;
	return (binding == STB_WEAK ? IS_WEAK : 0) + (binding == STB_LOCAL ? IS_LOCAL : 0) +
	       PER_UNDERSCORE * MIN(strspn(name, "_"), MAX_UNDERSCORES) +
	       ((version & VERSION_HIDDEN) || (at && at[1] != '@') ? IS_OBSOLETE : 0) +
	       (name[strcspn(name, ".@")] == '.' || text_starts_with(name, "__GI_") ? IS_INTERNAL
										    : 0);
}

static bool is_code(const char *name, const GElf_Sym *symbol)
{
	const int type = GELF_ST_TYPE(symbol->st_info);

	if (!*name || symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS)
		return false;
	if (type == STT_NOTYPE)
		return *name != '$' && *name != '.';
	return type == STT_FUNC || type == STT_GNU_IFUNC;
}

bool symtab_add_code(const struct symbol_table *table, struct code_symbols *symbols)
{
	bool is_whole = table->entries;
	const char *source = NULL;
	uint32_t unit = 0;
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(table->entries, i, &symbol); i++) {
		const char *name = symtab_get(table, i, &symbol);
		GElf_Versym version = 0;

		is_whole &= name != NULL;
		/* A file's symbol leads its statics; a nameless one, those that the linker hid. */
		if (name && GELF_ST_TYPE(symbol.st_info) == STT_FILE) {
			source = *name ? name : NULL;
			unit = i;
		}
		if (!name || !is_code(name, &symbol))
			continue;
		code_ranges *ranges = symbol.st_size ? &symbols->sized : &symbols->labels;
		code_ranges_add(ranges, symbol.st_value, symbol.st_size, name);
		struct code_range *range = &vector_last(ranges);
		gelf_getversym(table->versions, i, &version);
		range->obscurity = obscurity_of(name, &symbol, version);
		if (source && GELF_ST_BIND(symbol.st_info) == STB_LOCAL &&
		    GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT) {
			range->source = source;
			range->unit = unit;
		}
	}
	return is_whole;
}
