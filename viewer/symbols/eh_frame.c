#include "config.h"

#include "viewer/symbols/eh_frame.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

#include "collector/base/cleanup.h"
#include "collector/base/cursor.h"
#include "collector/base/map.h"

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

void eh_frame_add_ranges(Elf *elf, Elf_Scn *section, code_ranges *ranges)
{
	AUTO_DEINIT(map_deinit) struct map encodings = { 0 }; /* by the offset of the CIE */
	const unsigned char *ident = (const unsigned char *)elf_getident(elf, NULL);
	Elf_Data *data = elf_rawdata(section, NULL);
	Dwarf_CFI_Entry entry;
	GElf_Shdr header;

	if (!ident || !data || !data->d_buf || !gelf_getshdr(section, &header))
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
			add_entry(&entry.fde, header.sh_addr + position, encoding->value, is_64_bit,
				  ranges);
	}
}
