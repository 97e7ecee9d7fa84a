#include "config.h"

#include "collector/runtime/trace/symbols.h"

#include <string.h>
#include <sys/auxv.h>

enum {
	HIDDEN_VERSION = 0x8000
};

struct tour {
	bool (*visit)(const struct loaded *object, void *context);
	void *context;
	bool wants_vdso;
};

int (*symbols_vdso_clock)(clockid_t clock, struct timespec *ret);

unsigned symbols_segment_flags(const struct dl_phdr_info *info, const void *address)
{
	for (size_t i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *header = &info->dlpi_phdr[i];

		if (header->p_type == PT_LOAD &&
		    (uintptr_t)address - info->dlpi_addr - header->p_vaddr < header->p_memsz)
			return header->p_flags;
	}
	return 0;
}

static void read_entry(struct loaded *object, const ElfW(Dyn) * entry)
{
	/* The loader has relocated some entries, unless the section is read-only. */
	const uintptr_t value = entry->d_un.d_val, base = object->info->dlpi_addr;
	void *table = (void *)(value < base ? value + base : value);

	switch (entry->d_tag) {
	case DT_SYMTAB:
		object->symbols = table;
		break;
	case DT_STRTAB:
		object->names = table;
		break;
	case DT_GNU_HASH:
		object->gnu_hash = table;
		break;
	case DT_HASH:
		object->hash = table;
		break;
	case DT_VERSYM:
		object->versions = table;
		break;
	case DT_VERDEF:
		object->definitions = table;
		break;
	case DT_RELA:
	case DT_JMPREL:
		object->relocations[entry->d_tag == DT_JMPREL].items = table;
		break;
	case DT_RELASZ:
	case DT_PLTRELSZ:
		object->relocations[entry->d_tag == DT_PLTRELSZ].count = value / sizeof(ElfW(Rela));
		break;
	default:
		break;
	}
}

static int visit_object(struct dl_phdr_info *info, size_t size, void *context)
{
	const struct tour *tour = context;
	const bool is_vdso = symbols_segment_flags(info, (void *)getauxval(AT_SYSINFO_EHDR));
	struct loaded object = { .info = info };

	(void)size;
	if (is_vdso != tour->wants_vdso || symbols_segment_flags(info, __ehdr_start))
		return 0;
	for (size_t i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *header = &info->dlpi_phdr[i];
		const uintptr_t start = info->dlpi_addr + header->p_vaddr;

		if (header->p_type == PT_GNU_RELRO) {
			object.relro_start = (void **)(start & -sizeof(void *));
			object.relro_end = object.relro_start + header->p_memsz / sizeof(void *);
		}
		if (header->p_type == PT_DYNAMIC)
			for (const ElfW(Dyn) *entry = (const void *)start; entry->d_tag; entry++)
				read_entry(&object, entry);
	}
	return object.symbols && object.names && tour->visit(&object, tour->context);
}

void symbols_for_each_object(bool (*visit)(const struct loaded *object, void *context),
			     void *context)
{
	dl_iterate_phdr(visit_object, &(struct tour){ visit, context, false });
}

static void consider(const struct loaded *object, uint32_t index, const char *name,
		     struct namesakes *found)
{
	ElfW(Sym) *symbol = &object->symbols[index];

	if (found->count < MAX_NAMESAKES && !strcmp(object->names + symbol->st_name, name))
		found->items[found->count++] = symbol;
}

static void search_gnu_hash(const struct loaded *object, const char *name, struct namesakes *found)
{
	const uint32_t bucket_count = object->gnu_hash[0], first = object->gnu_hash[1];
	const uint32_t *buckets = object->gnu_hash + 4 + 2 * (size_t)object->gnu_hash[2];
	uint32_t hash = 5381;

	for (const char *next = name; *next; next++)
		hash = hash * 33 + (uint8_t)*next;
	for (uint32_t index = buckets[hash % bucket_count]; index; index++) {
		consider(object, index, name, found);
		if (buckets[bucket_count + index - first] & 1)
			break;
	}
}

static void search_hash(const struct loaded *object, const char *name, struct namesakes *found)
{
	const uint32_t bucket_count = object->hash[0], *buckets = object->hash + 2;
	uint32_t hash = 0;

	for (const char *next = name; *next; next++) {
		hash = (hash << 4) + (uint8_t)*next;
		hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
	}
	for (uint32_t index = buckets[hash % bucket_count]; index;
	     index = buckets[bucket_count + index])
		consider(object, index, name, found);
}

struct namesakes symbols_named(const struct loaded *object, const char *name)
{
	struct namesakes found = { 0 };

	if (object->gnu_hash && object->gnu_hash[0])
		search_gnu_hash(object, name, &found);
	else if (object->hash && object->hash[0])
		search_hash(object, name, &found);
	return found;
}

/* A definition without a version stands in for every one. */
static bool has_version(const struct loaded *object, const ElfW(Sym) * symbol, const char *version)
{
	const unsigned number = object->versions ? object->versions[symbol - object->symbols] : 0;
	const char *next = (const char *)object->definitions;

	if (!version || !next || number <= VER_NDX_GLOBAL)
		return !(number & HIDDEN_VERSION);
	for (;;) {
		const ElfW(Verdef) *definition = (const void *)next;
		const ElfW(Verdaux) *label = (const void *)(next + definition->vd_aux);

		if (definition->vd_ndx == (number & ~HIDDEN_VERSION))
			return !strcmp(object->names + label->vda_name, version);
		if (!definition->vd_next)
			return false;
		next += definition->vd_next;
	}
}

const ElfW(Sym) *
	symbols_definition(const struct loaded *object, const char *name, const char *version)
{
	const struct namesakes found = symbols_named(object, name);

	for (size_t i = 0; i < found.count; i++)
		if (found.items[i]->st_shndx != SHN_UNDEF &&
		    ELF64_ST_BIND(found.items[i]->st_info) != STB_LOCAL &&
		    has_version(object, found.items[i], version))
			return found.items[i];
	return NULL;
}

void *symbols_address(const struct loaded *object, const ElfW(Sym) * symbol)
{
	void *address = (void *)(object->info->dlpi_addr + symbol->st_value);

	return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? ((void *(*)(void))address)()
							       : address;
}

bool symbols_is_loader(const struct loaded *object)
{
	return symbols_definition(object, "_rtld_global", NULL);
}

static bool take_clock(const struct loaded *vdso, void *context)
{
	const ElfW(Sym) *symbol = symbols_definition(vdso, "__vdso_clock_gettime", NULL);

	(void)context;
	if (symbol)
		symbols_vdso_clock = symbols_address(vdso, symbol);
	return true;
}

void symbols_find_vdso_clock(void)
{
	dl_iterate_phdr(visit_object, &(struct tour){ take_clock, NULL, true });
}
