#include "config.h"

#include "viewer/symbols/eh_frame.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

#include "collector/base/cleanup.h"
#include "collector/base/cursor.h"
#include "collector/base/map.h"
#include "viewer/symbols/elf_file.h"
#include "viewer/symbols/segments.h"

enum {
	ENCODING_FORM = 0x0f,
	ENCODING_BASE = 0x70,
};

static uint64_t read_encoded(struct cursor *cursor, uint8_t encoding, bool is_64_bit)
{
	switch (encoding & ENCODING_FORM) {
	case DW_EH_PE_absptr:
		return is_64_bit ? cursor_u64(cursor) : cursor_u32(cursor);
	case DW_EH_PE_uleb128:
		return cursor_varint(cursor);
	case DW_EH_PE_udata2:
		return cursor_u16(cursor);
	case DW_EH_PE_sdata2:
		return (uint64_t)(int16_t)cursor_u16(cursor);
	case DW_EH_PE_udata4:
		return cursor_u32(cursor);
	case DW_EH_PE_sdata4:
		return (uint64_t)(int32_t)cursor_u32(cursor);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return cursor_u64(cursor);
	default:
		cursor->failed = true;
		return 0;
	}
}

/* How the entries that use @cie store their addresses. */
static uint8_t address_encoding(const Dwarf_CIE *cie, bool is_64_bit)
{
	struct cursor data = cursor_over(cie->augmentation_data, cie->augmentation_data_size);

	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (!strchr("RLP", *letter))
			continue;
		const uint8_t encoding = cursor_u8(&data);
		if (*letter == 'R')
			return data.failed ? DW_EH_PE_omit : encoding;
		if (*letter == 'P')
			read_encoded(&data, encoding, is_64_bit);
	}
	return DW_EH_PE_absptr;
}

static void add_entry(const Dwarf_FDE *fde, uint64_t address, uint8_t encoding, bool is_64_bit,
		      code_ranges *ranges)
{
	struct cursor body = cursor_over(fde->start, (size_t)(fde->end - fde->start));
	const uint64_t start = read_encoded(&body, encoding, is_64_bit);
	const uint64_t size = read_encoded(&body, encoding, is_64_bit);
	const uint8_t base = encoding & ENCODING_BASE;

	if (!body.failed && size && (base == DW_EH_PE_absptr || base == DW_EH_PE_pcrel))
		code_ranges_add(ranges, base == DW_EH_PE_pcrel ? address + start : start, size,
				NULL);
}

/* Without sections, the index that the loader uses says where the table starts. */
static Elf_Data *find_table(Elf *elf, uint64_t *ret_address)
{
	Elf_Scn *section = elf_section_named(elf, ".eh_frame");
	GElf_Shdr header;
	GElf_Phdr segment;

	if (gelf_getshdr(section, &header)) {
		*ret_address = header.sh_addr;
		return elf_rawdata(section, NULL);
	}
	if (!segments_find(elf, PT_GNU_EH_FRAME, &segment))
		return NULL;
	struct cursor index = segments_bytes_at(elf, segment.p_vaddr);
	const uint8_t encoding = cursor_u32(&index) >> 8;
	*ret_address = read_encoded(&index, encoding, gelf_getclass(elf) == ELFCLASS64);
	if ((encoding & ENCODING_BASE) == DW_EH_PE_pcrel)
		*ret_address += segment.p_vaddr + sizeof(uint32_t);
	return index.failed ? NULL : segments_data_at(elf, *ret_address, UINT64_MAX, ELF_T_BYTE);
}

void eh_frame_add_ranges(Elf *elf, code_ranges *ranges)
{
	AUTO_DEINIT(map_deinit) struct map encodings = { 0 }; /* by the offset of the CIE */
	const unsigned char *ident = (const unsigned char *)elf_getident(elf, NULL);
	uint64_t address = 0;
	Elf_Data *data = find_table(elf, &address);
	Dwarf_CFI_Entry entry;

	if (!ident || !data || !data->d_buf)
		return;
	const bool is_64_bit = ident[EI_CLASS] == ELFCLASS64;
	for (Dwarf_Off offset = 0, next;
	     dwarf_next_cfi(ident, data, true, offset, &next, &entry) == 0; offset = next) {
		if (dwarf_cfi_cie_p(&entry)) {
			map_insert(&encodings, offset)->value =
				address_encoding(&entry.cie, is_64_bit);
			continue;
		}
		const struct map_entry *encoding = map_find(&encodings, entry.fde.CIE_pointer);
		const uint64_t position = entry.fde.start - (const uint8_t *)data->d_buf;
		if (encoding)
			add_entry(&entry.fde, address + position, encoding->value, is_64_bit,
				  ranges);
	}
}
