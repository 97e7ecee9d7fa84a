#include "config.h"

#include "viewer/symbols/entry_points.h"

#include <string.h>

#include "viewer/symbols/elf_file.h"

#define AMBIGUOUS UINT64_MAX

static uint64_t key_of(const char *name)
{
	return hash_bytes(name, strcspn(name, "@"));
}

void entry_points_add(struct map *entries, Elf *elf)
{
	Elf_Scn *section = elf_section_named(elf, ".symtab");
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!data || !gelf_getshdr(section, &header))
		return;
	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const int type = GELF_ST_TYPE(symbol.st_info);
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

		if (!name || (type != STT_FUNC && type != STT_GNU_IFUNC))
			continue;
		struct map_entry *entry = map_insert(entries, key_of(name));
		const bool is_plain = type == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
				      (!entry->value || entry->value == symbol.st_value);
		entry->value = is_plain ? symbol.st_value : AMBIGUOUS;
	}
}

uint64_t entry_points_find(const struct map *entries, const char *name)
{
	const struct map_entry *entry = name ? map_find(entries, key_of(name)) : NULL;

	return entry && entry->value != AMBIGUOUS ? entry->value : 0;
}
