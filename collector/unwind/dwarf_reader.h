/*
 * Reads untrusted DWARF data. It stands in for base's cursor, which code in the target may not
 * link. A read past the end gives zero and sets `failed`, which stays set.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct dwarf_reader {
	const uint8_t *next, *end;
	bool failed;
};

static inline bool dwarf_more(const struct dwarf_reader *reader)
{
	return !reader->failed && reader->next < reader->end;
}

/* Step over @size bytes and return a reader for them alone. */
static inline struct dwarf_reader dwarf_slice(struct dwarf_reader *reader, uint64_t size)
{
	const uint8_t *start = reader->next;

	if (size > (uint64_t)(reader->end - start))
		reader->failed = true;
	if (!reader->failed)
		reader->next += size;
	return (struct dwarf_reader){ start, reader->next, reader->failed };
}

static inline uint64_t dwarf_unsigned(struct dwarf_reader *reader, unsigned size)
{
	const struct dwarf_reader bytes = dwarf_slice(reader, size);
	uint64_t value = 0;

	for (const uint8_t *byte = bytes.end; byte > bytes.next;)
		value = value << 8 | *--byte;
	return value;
}

static inline uint8_t dwarf_byte(struct dwarf_reader *reader)
{
	return (uint8_t)dwarf_unsigned(reader, 1);
}

static inline uint64_t dwarf_leb(struct dwarf_reader *reader, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		const uint8_t byte = dwarf_byte(reader);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte & 0x80)
			continue;
		if (is_signed && byte & 0x40 && shift + 7 < 64)
			value |= UINT64_MAX << (shift + 7);
		return value;
	}
	reader->failed = true;
	return 0;
}

static inline uint64_t dwarf_uleb(struct dwarf_reader *reader)
{
	return dwarf_leb(reader, false);
}

/* In two's complement, so that arithmetic on damaged input wraps instead of overflowing. */
static inline uint64_t dwarf_sleb(struct dwarf_reader *reader)
{
	return dwarf_leb(reader, true);
}
