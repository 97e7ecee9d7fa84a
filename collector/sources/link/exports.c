#include "config.h"

#include "collector/sources/link/exports.h"

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/base/vector.h"
#include "collector/format/ring.h"
#include "collector/object/elf_file.h"

/* More than the code of an allocator, and far less than a program that has one built in. */
#define NEAR UINT64_C(0x8000)

struct export
{
	uint64_t start, end;
	const char *name;
};

struct export_table {
	Elf *elf; /* owns the names */
	VECTOR(struct export) functions;
};

static void read_symbols(struct export_table *table, Elf_Scn *section, size_t names)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(table->elf, names, symbol.st_name);

		if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
		    symbol.st_shndx != SHN_UNDEF)
			vector_push(&table->functions,
				    (struct export){ symbol.st_value,
						     symbol.st_value + symbol.st_size, name });
	}
}

static void table_init(struct export_table *table, Elf *elf)
{
	GElf_Shdr header;

	*table = (struct export_table){ .elf = elf };
	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNSYM)
			read_symbols(table, section, header.sh_link);
}

static void table_deinit(struct export_table *table)
{
	elf_end(table->elf);
	vector_deinit(&table->functions);
}

bool exports_file_has(int fd, const char *name)
{
	AUTO_DEINIT(table_deinit) struct export_table table;

	table_init(&table, elf_file_open(fd));
	vector_for_each (function, &table.functions)
		if (text_equal(function->name, name))
			return true;
	return false;
}

static const struct export_table *table_of(struct exports *exports, const struct object *object)
{
	struct map_entry *entry = map_insert(&exports->tables, object->index);

	if (entry->pointer)
		return entry->pointer;

	struct export_table *table = entry->pointer = NEW(struct export_table);
	table_init(table, object->type == OBJECT_ELF ? elf_file_open(object->fd) : NULL);
	return table;
}

void exports_deinit(struct exports *exports)
{
	map_for_each (entry, &exports->tables) {
		table_deinit(entry->pointer);
		free(entry->pointer);
	}
	map_deinit(&exports->tables);
}

static bool is_libc(const struct object *object)
{
	static const char *const prefixes[] = { "libc.so", "libc-2.", "libdl.so", "libdl-2." };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (text_starts_with(path_base(object->path), prefixes[i]))
			return true;
	return false;
}

static bool is_runtime(const struct object *object)
{
	return text_equal(path_base(object->path), RUNTIME_FILE);
}

static uint64_t find(struct exports *exports, bool (*is_wanted)(const struct object *object),
		     const char *name)
{
	size_t count;
	const struct mapping *mappings = address_space_mappings(exports->space, &count);

	/* From the top: a second libc, of dlmopen, lies below the first. */
	while (count--) {
		if (!is_wanted(mappings[count].object))
			continue;
		vector_for_each (function, &table_of(exports, mappings[count].object)->functions)
			if (text_equal(function->name, name))
				return mappings[count].bias + function->start;
	}
	return 0;
}

uint64_t exports_find_in_libc(struct exports *exports, const char *name)
{
	return find(exports, is_libc, name);
}

uint64_t exports_find_in_runtime(struct exports *exports, const char *name)
{
	return find(exports, is_runtime, name);
}

bool exports_starts_at(struct exports *exports, const struct object *object, uint64_t offset)
{
	vector_for_each (function, &table_of(exports, object)->functions)
		if (function->start == offset)
			return true;
	return false;
}

static bool is_among(const char *name, const char *const *names)
{
	while (*names && !text_equal(*names, name))
		names++;
	return *names != NULL;
}

bool exports_is_near(struct exports *exports, const struct object *object, uint64_t offset,
		     const char *const *names)
{
	const struct export_table *table = table_of(exports, object);
	uint64_t below = 0, above = UINT64_MAX;
	bool is_inside = false;

	vector_for_each (function, &table->functions) {
		if (function->start <= offset)
			below = MAX(below, function->start);
		else
			above = MIN(above, function->start);
		is_inside |= function->start <= offset && offset < function->end;
	}
	vector_for_each (function, &table->functions)
		if ((function->start == below || (!is_inside && function->start == above)) &&
		    offset + NEAR - function->start < 2 * NEAR && is_among(function->name, names))
			return true;
	return false;
}
