#include "config.h"

#include "viewer/symbols/split_code.h"

#include <dwarf.h>

#include "viewer/symbols/dwarf_sections.h"

enum {
	DAMAGED = -1,
	FINISHED = 0,
	AFTER_ONLY_RANGE = 1,
	IN_LIST = 2, /* plus the offset of the next entry */
};

static struct cursor from_offset(struct cursor table, uint64_t offset)
{
	cursor_bytes(&table, offset);
	return table;
}

static uint64_t read_word(struct cursor *cursor, size_t size)
{
	return size == sizeof(uint64_t) ? cursor_u64(cursor) : cursor_u32(cursor);
}

static struct cursor table_of(Dwarf_Die *skeleton, const char *section, unsigned base_attribute)
{
	struct cursor table =
		dwarf_sections_bytes(dwarf_getelf(dwarf_cu_getdwarf(skeleton->cu)), section);
	Dwarf_Attribute attribute;
	Dwarf_Word base = 0;

	if (dwarf_attr(skeleton, base_attribute, &attribute) && dwarf_formudata(&attribute, &base))
		return cursor_over(NULL, 0);
	return from_offset(table, base);
}

struct split_code split_code_of(Dwarf_Die *skeleton, Dwarf_Die *split, struct cursor range_lists)
{
	struct split_code code = { .base = split_code_address(NULL, skeleton, DW_AT_low_pc) };

	dwarf_cu_info(split->cu, &code.version, NULL, NULL, NULL, NULL, &code.address_size,
		      &code.offset_size);
	const bool is_gnu = code.version < 5;
	code.addresses =
		table_of(skeleton, ".debug_addr", is_gnu ? DW_AT_GNU_addr_base : DW_AT_addr_base);
	code.ranges =
		is_gnu ? table_of(skeleton, ".debug_ranges", DW_AT_GNU_ranges_base) : range_lists;
	return code;
}

/* Sets *@failed if there is none. */
static uint64_t address_at(const struct split_code *code, uint64_t index, bool *failed)
{
	struct cursor table = from_offset(code->addresses, index * code->address_size);
	const uint64_t address = read_word(&table, code->address_size);

	*failed |= table.failed || index > UINT32_MAX;
	return address;
}

static bool is_index(const Dwarf_Attribute *attribute)
{
	return attribute->form == DW_FORM_addrx || attribute->form == DW_FORM_GNU_addr_index ||
	       (attribute->form >= DW_FORM_addrx1 && attribute->form <= DW_FORM_addrx4);
}

static bool read_address(const struct split_code *code, Dwarf_Attribute *attribute, Dwarf_Addr *ret)
{
	Dwarf_Word index = 0;

	if (!code || !attribute || !is_index(attribute))
		return dwarf_formaddr(attribute, ret) == 0;
	bool failed = dwarf_formudata(attribute, &index) != 0;
	*ret = address_at(code, index, &failed);
	return !failed;
}

uint64_t split_code_address(const struct split_code *code, Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr address;

	return read_address(code, dwarf_attr(die, name, &attribute), &address) ? address : 0;
}

static bool read_only_range(const struct split_code *code, Dwarf_Die *die, Dwarf_Attribute *high,
			    Dwarf_Addr *start, Dwarf_Addr *end)
{
	Dwarf_Attribute low;
	Dwarf_Word size = 0;

	if (!read_address(code, dwarf_attr(die, DW_AT_low_pc, &low), start))
		return false;
	if (is_index(high) || high->form == DW_FORM_addr)
		return read_address(code, high, end);
	const bool has_size = dwarf_formudata(high, &size) == 0;
	*end = *start + size;
	return has_size;
}

static struct cursor find_list(const struct split_code *code, Dwarf_Attribute *attribute)
{
	/* The length, the version, two sizes and a count come before the offsets of the lists. */
	const size_t header_size = code->offset_size == sizeof(uint64_t) ? 20 : 12;
	const struct cursor offsets = from_offset(code->ranges, header_size);
	Dwarf_Word index;

	if (attribute->form == DW_FORM_sec_offset) {
		struct cursor value = cursor_over(attribute->valp, code->offset_size);

		return from_offset(code->ranges, read_word(&value, code->offset_size));
	}
	if (attribute->form != DW_FORM_rnglistx || dwarf_formudata(attribute, &index))
		return (struct cursor){ .failed = true };
	struct cursor entry = from_offset(offsets, index * code->offset_size);
	const uint64_t offset = read_word(&entry, code->offset_size);
	return entry.failed ? entry : from_offset(offsets, offset);
}

/* These two return false at the end of the list. */
static bool read_pair(const struct split_code *code, struct cursor *list, Dwarf_Addr *base,
		      Dwarf_Addr *start, Dwarf_Addr *end)
{
	const uint64_t new_base = code->address_size == sizeof(uint64_t) ? UINT64_MAX : UINT32_MAX;

	for (;;) {
		const uint64_t first = read_word(list, code->address_size);
		const uint64_t second = read_word(list, code->address_size);

		if (first != new_base) {
			*start = *base + first;
			*end = *base + second;
			return first || second;
		}
		*base = second;
	}
}

static uint64_t read_indexed(const struct split_code *code, struct cursor *list)
{
	return address_at(code, cursor_varint(list), &list->failed);
}

/* DWARF 5, 2.17.3. Nothing relocates a split unit, so its entries hold no plain addresses. */
static bool read_entry(const struct split_code *code, struct cursor *list, Dwarf_Addr *base,
		       Dwarf_Addr *start, Dwarf_Addr *end)
{
	uint8_t kind;

	while ((kind = cursor_u8(list)) == DW_RLE_base_addressx)
		*base = read_indexed(code, list);
	switch (kind) {
	case DW_RLE_startx_endx:
		*start = read_indexed(code, list);
		*end = read_indexed(code, list);
		return true;
	case DW_RLE_startx_length:
		*start = read_indexed(code, list);
		*end = *start + cursor_varint(list);
		return true;
	case DW_RLE_offset_pair:
		*start = *base + cursor_varint(list);
		*end = *base + cursor_varint(list);
		return true;
	default:
		list->failed |= kind != DW_RLE_end_of_list;
		return false;
	}
}

ptrdiff_t split_code_ranges(const struct split_code *code, Dwarf_Die *die, ptrdiff_t next,
			    Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end)
{
	Dwarf_Attribute attribute;
	struct cursor list;

	if (!code)
		return dwarf_ranges(die, next, base, start, end);
	if (next >= IN_LIST) {
		list = from_offset(code->ranges, next - IN_LIST);
	} else if (!next && dwarf_attr(die, DW_AT_high_pc, &attribute)) {
		return read_only_range(code, die, &attribute, start, end) ? AFTER_ONLY_RANGE
									  : DAMAGED;
	} else if (!next && dwarf_attr(die, DW_AT_ranges, &attribute)) {
		list = find_list(code, &attribute);
		*base = code->base;
	} else {
		return FINISHED;
	}
	const bool has_range = code->version < 5 ? read_pair(code, &list, base, start, end)
						 : read_entry(code, &list, base, start, end);
	if (list.failed)
		return DAMAGED;
	return has_range ? IN_LIST + (list.next - code->ranges.next) : FINISHED;
}
