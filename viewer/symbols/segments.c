#include "config.h"

#include "viewer/symbols/segments.h"

enum {
	PAGE = 4096
};

struct dynamic {
	uint64_t values[DT_NUM]; /* by tag */
	uint64_t gnu_hash, versions;
};

bool segments_find(Elf *elf, uint32_t type, GElf_Phdr *ret)
{
	for (int i = 0; gelf_getphdr(elf, i, ret); i++)
		if (ret->p_type == type)
			return true;
	return false;
}

struct cursor segments_bytes_at(Elf *elf, uint64_t address)
{
	size_t size = 0;
	const char *file = elf_rawfile(elf, &size);
	GElf_Phdr header;

	for (int i = 0; file && gelf_getphdr(elf, i, &header); i++) {
		if (header.p_type != PT_LOAD || header.p_offset > size)
			continue;
		const uint64_t held = MIN(header.p_filesz, size - header.p_offset);
		const uint64_t skipped = address - header.p_vaddr;
		if (skipped < held)
			return cursor_over(file + header.p_offset + skipped, held - skipped);
	}
	return cursor_over(NULL, 0);
}

Elf_Data *segments_data_at(Elf *elf, uint64_t address, uint64_t size, Elf_Type type)
{
	const struct cursor bytes = segments_bytes_at(elf, address);

	if (!size || !cursor_left(&bytes))
		return NULL;
	return elf_getdata_rawchunk(elf, (const char *)bytes.next - elf_rawfile(elf, NULL),
				    MIN(size, cursor_left(&bytes)), type);
}

void segments_add_code(Elf *elf, code_ranges *ranges)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
			code_ranges_add(ranges, header.p_vaddr, header.p_memsz, NULL);
}

static struct dynamic read_dynamic(Elf *elf)
{
	struct dynamic dynamic = { 0 };
	GElf_Phdr header;
	GElf_Dyn entry;

	if (!segments_find(elf, PT_DYNAMIC, &header))
		return dynamic;
	Elf_Data *data = segments_data_at(elf, header.p_vaddr, header.p_filesz, ELF_T_DYN);
	for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
		if (entry.d_tag == DT_GNU_HASH)
			dynamic.gnu_hash = entry.d_un.d_ptr;
		else if (entry.d_tag == DT_VERSYM)
			dynamic.versions = entry.d_un.d_ptr;
		else if (entry.d_tag > 0 && entry.d_tag < DT_NUM)
			dynamic.values[entry.d_tag] = entry.d_un.d_val;
	}
	return dynamic;
}

/* Symbols start with a null one, and strings have a single NUL at each end. */
static bool is_bias(Elf *elf, const struct dynamic *dynamic, uint64_t bias)
{
	struct cursor symbols = segments_bytes_at(elf, dynamic->values[DT_SYMTAB] - bias);
	struct cursor rest = segments_bytes_at(elf, dynamic->values[DT_STRTAB] - bias);
	const uint64_t size = dynamic->values[DT_STRSZ];
	const char *strings = size > 2 ? cursor_bytes(&rest, size) : NULL;
	const uint64_t name_and_type = cursor_u64(&symbols), value = cursor_u64(&symbols);

	return strings && !symbols.failed && !name_and_type && !value && !strings[0] &&
	       strings[1] && strings[size - 2] && !strings[size - 1];
}

/* glibc adds the load address to the pointers in memory, and a copy does not say what it was. */
static uint64_t find_bias(Elf *elf, const struct dynamic *dynamic)
{
	const uint64_t strings = dynamic->values[DT_STRTAB];
	const struct cursor unmoved = segments_bytes_at(elf, strings);
	size_t size = 0;

	if (cursor_left(&unmoved) || !elf_rawfile(elf, &size))
		return 0;
	for (uint64_t address = strings % PAGE; address < size; address += PAGE)
		if (is_bias(elf, dynamic, strings - address))
			return strings - address;
	return 0;
}

/* The symbols end with the chain of the highest bucket. */
static uint64_t count_by_gnu_hash(struct cursor table, size_t word_size)
{
	const uint32_t buckets = cursor_u32(&table), first = cursor_u32(&table);
	const uint32_t filter_words = cursor_u32(&table);
	uint64_t last = 0;

	cursor_bytes(&table, sizeof(uint32_t) + filter_words * word_size);
	for (uint32_t i = 0; i < buckets && !table.failed; i++) {
		const uint32_t start = cursor_u32(&table);

		last = MAX(last, start);
	}
	if (last < first)
		return first;
	cursor_bytes(&table, (last - first) * sizeof(uint32_t));
	while (!(cursor_u32(&table) & 1) && !table.failed)
		last++;
	return table.failed ? 0 : last + 1;
}

static uint64_t count_symbols(Elf *elf, const struct dynamic *dynamic, uint64_t bias)
{
	if (dynamic->gnu_hash)
		return count_by_gnu_hash(segments_bytes_at(elf, dynamic->gnu_hash - bias),
					 gelf_fsize(elf, ELF_T_ADDR, 1, EV_CURRENT));
	struct cursor table = segments_bytes_at(elf, dynamic->values[DT_HASH] - bias);
	cursor_u32(&table);
	return dynamic->values[DT_HASH] ? cursor_u32(&table) : 0;
}

struct dynamic_tables segments_dynamic_tables(Elf *elf)
{
	const struct dynamic dynamic = read_dynamic(elf);
	const uint64_t *values = dynamic.values;
	struct dynamic_tables tables = { 0 };

	if (!values[DT_SYMTAB] || !values[DT_STRTAB])
		return tables;
	const uint64_t bias = find_bias(elf, &dynamic), count = count_symbols(elf, &dynamic, bias);
	tables.symbols.entries = segments_data_at(elf, values[DT_SYMTAB] - bias,
						  count * values[DT_SYMENT], ELF_T_SYM);
	tables.symbols.strings =
		segments_data_at(elf, values[DT_STRTAB] - bias, values[DT_STRSZ], ELF_T_BYTE);
	if (dynamic.versions)
		tables.symbols.versions = segments_data_at(elf, dynamic.versions - bias,
							   count * sizeof(GElf_Versym), ELF_T_HALF);
	if (values[DT_PLTREL] == DT_RELA)
		tables.plt_relocations = segments_data_at(elf, values[DT_JMPREL] - bias,
							  values[DT_PLTRELSZ], ELF_T_RELA);
	return tables;
}
