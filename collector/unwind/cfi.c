#include "config.h"

#include "collector/unwind/cfi.h"

/* DW_EH_PE_*: the low bits give a pointer's form, the high bits what it is relative to. */
enum {
	POINTER_NATIVE = 0x00,
	POINTER_ULEB = 0x01,
	POINTER_U16 = 0x02,
	POINTER_U32 = 0x03,
	POINTER_U64 = 0x04,
	POINTER_SLEB = 0x09,
	POINTER_S16 = 0x0a,
	POINTER_S32 = 0x0b,
	POINTER_S64 = 0x0c,
	POINTER_FORM = 0x0f,
	POINTER_FROM_HERE = 0x10,
	POINTER_FROM_SECTION = 0x30,
};

struct entry {
	struct dwarf_reader body;
	bool is_cie;
	uint64_t cie_position;
};

static uint64_t read_form(struct dwarf_reader *reader, uint8_t encoding)
{
	switch (encoding & POINTER_FORM) {
	case POINTER_NATIVE:
	case POINTER_U64:
	case POINTER_S64:
		return dwarf_unsigned(reader, 8);
	case POINTER_ULEB:
		return dwarf_uleb(reader);
	case POINTER_SLEB:
		return dwarf_sleb(reader);
	case POINTER_U16:
		return dwarf_unsigned(reader, 2);
	case POINTER_S16:
		return (uint64_t)(int16_t)dwarf_unsigned(reader, 2);
	case POINTER_U32:
		return dwarf_unsigned(reader, 4);
	case POINTER_S32:
		return (uint64_t)(int32_t)dwarf_unsigned(reader, 4);
	default:
		reader->failed = true;
		return 0;
	}
}

static uint64_t read_pointer(struct dwarf_reader *reader, uint8_t encoding,
			     const struct cfi_section *section)
{
	const uint64_t here = section->address + (uint64_t)(reader->next - section->data);
	const uint64_t value = read_form(reader, encoding);

	if ((encoding & ~POINTER_FORM) == POINTER_FROM_HERE)
		return here + value;
	if (encoding & ~POINTER_FORM)
		reader->failed = true;
	return value;
}

/* False at the terminator too. */
static bool read_entry(const struct cfi_section *section, uint64_t position, struct entry *ret)
{
	if (position >= section->size)
		return false;
	struct dwarf_reader reader = { section->data + position, section->data + section->size,
				       false };
	uint64_t length = dwarf_unsigned(&reader, 4);
	const bool is_long = length == UINT32_MAX;

	if (is_long)
		length = dwarf_unsigned(&reader, 8);
	ret->body = dwarf_slice(&reader, length);
	const uint64_t id_position = (uint64_t)(ret->body.next - section->data);
	const uint64_t id = dwarf_unsigned(&ret->body, is_long && section->is_debug_frame ? 8 : 4);

	if (section->is_debug_frame) {
		ret->is_cie = id == (is_long ? UINT64_MAX : UINT32_MAX);
		ret->cie_position = id;
	} else {
		ret->is_cie = !id;
		ret->cie_position = id_position - id;
	}
	return !ret->body.failed;
}

static bool parse_augmentation(const uint8_t *letters, struct dwarf_reader *body,
			       struct cfi_fde *fde)
{
	if (*letters != 'z')
		return !*letters;
	struct dwarf_reader data = dwarf_slice(body, dwarf_uleb(body));

	fde->has_augmentation_data = true;
	while (*++letters) {
		if (*letters == 'R')
			fde->pointer_encoding = dwarf_byte(&data);
		else if (*letters == 'P')
			read_form(&data, dwarf_byte(&data));
		else if (*letters == 'L')
			dwarf_byte(&data);
		else if (*letters == 'S')
			fde->is_signal_frame = true;
		else
			return false;
	}
	return !data.failed;
}

static bool parse_cie(const struct cfi_section *section, uint64_t position, struct cfi_fde *fde)
{
	struct entry cie;

	if (!read_entry(section, position, &cie) || !cie.is_cie)
		return false;
	const uint8_t version = dwarf_byte(&cie.body);
	const uint8_t *letters = cie.body.next;

	while (dwarf_byte(&cie.body))
		;
	if (version != 1 && version != 3 && version != 4)
		return false;
	/* The size of an address, and then that of a segment selector, which must be 0. */
	if (version == 4 && dwarf_unsigned(&cie.body, 2) != sizeof(uint64_t))
		return false;
	fde->code_alignment = dwarf_uleb(&cie.body);
	fde->data_alignment = dwarf_sleb(&cie.body);
	fde->return_register = version == 1 ? dwarf_byte(&cie.body) : dwarf_uleb(&cie.body);
	if (cie.body.failed || !parse_augmentation(letters, &cie.body, fde))
		return false;
	fde->initial_instructions = cie.body;
	return true;
}

static bool parse_fde(const struct cfi_section *section, uint64_t position, struct cfi_fde *ret)
{
	struct entry entry;

	*ret = (struct cfi_fde){ .position = position };
	if (!read_entry(section, position, &entry) || entry.is_cie ||
	    !parse_cie(section, entry.cie_position, ret))
		return false;
	ret->start = read_pointer(&entry.body, ret->pointer_encoding, section);
	ret->end = ret->start + read_form(&entry.body, ret->pointer_encoding);
	if (ret->has_augmentation_data)
		dwarf_slice(&entry.body, dwarf_uleb(&entry.body));
	ret->instructions = entry.body;
	/* The entries of discarded functions are left at address 0. */
	return !entry.body.failed && ret->start && ret->start < ret->end;
}

bool cfi_next_fde(const struct cfi_section *section, size_t *position, struct cfi_fde *ret)
{
	struct entry entry;

	while (read_entry(section, *position, &entry)) {
		const size_t here = *position;

		*position = (size_t)(entry.body.end - section->data);
		if (parse_fde(section, here, ret))
			return true;
	}
	return false;
}

bool cfi_parse_header(const struct cfi_section *header, uint64_t *ret_eh_frame,
		      struct cfi_index *ret)
{
	if (!header->size)
		return false;
	struct dwarf_reader reader = { header->data, header->data + header->size, false };
	const uint8_t version = dwarf_byte(&reader), pointer_encoding = dwarf_byte(&reader);
	const uint8_t count_encoding = dwarf_byte(&reader), table_encoding = dwarf_byte(&reader);

	*ret = (struct cfi_index){ .base = header->address, .fde_base = header->address };
	*ret_eh_frame = read_pointer(&reader, pointer_encoding, header);
	if (version != 1 || reader.failed)
		return false;
	const uint64_t count = read_pointer(&reader, count_encoding, header);

	if (!reader.failed && table_encoding == (POINTER_FROM_SECTION | POINTER_S32) &&
	    (uintptr_t)reader.next % _Alignof(struct cfi_index_entry) == 0 &&
	    count <= (size_t)(reader.end - reader.next) / sizeof(*ret->entries)) {
		ret->entries = (const struct cfi_index_entry *)reader.next;
		ret->count = count;
	}
	return true;
}

size_t cfi_index_rank(const struct cfi_index *index, uint64_t pc)
{
	const int64_t wanted = (int64_t)(pc - index->base);
	size_t low = 0, high = index->count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (index->entries[middle].start <= wanted)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool cfi_index_fde(const struct cfi_index *index, size_t entry, const struct cfi_section *section,
		   struct cfi_fde *ret)
{
	return entry < index->count &&
	       parse_fde(section,
			 index->fde_base + (uint64_t)index->entries[entry].fde - section->address,
			 ret);
}
