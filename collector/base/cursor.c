#include "config.h"

#include "collector/base/cursor.h"

#include <endian.h>
#include <string.h>

static void fail(struct cursor *cursor)
{
	cursor->next = cursor->end;
	cursor->failed = true;
}

const void *cursor_bytes(struct cursor *cursor, size_t size)
{
	const uint8_t *start = cursor->next;

	if (size > cursor_left(cursor)) {
		fail(cursor);
		return NULL;
	}
	if (size)
		cursor->next += size;
	return start;
}

struct cursor cursor_slice(struct cursor *cursor, size_t size)
{
	const void *start = cursor_bytes(cursor, size);

	return cursor->failed ? (struct cursor){ .failed = true } : cursor_over(start, size);
}

static uint64_t read_integer(struct cursor *cursor, size_t size)
{
	const void *bytes = cursor_bytes(cursor, size);
	uint64_t value = 0;

	if (bytes)
		memcpy(&value, bytes, size);
	return le64toh(value);
}

uint8_t cursor_u8(struct cursor *cursor)
{
	return (uint8_t)read_integer(cursor, sizeof(uint8_t));
}

uint16_t cursor_u16(struct cursor *cursor)
{
	return (uint16_t)read_integer(cursor, sizeof(uint16_t));
}

uint32_t cursor_u32(struct cursor *cursor)
{
	return (uint32_t)read_integer(cursor, sizeof(uint32_t));
}

uint64_t cursor_u64(struct cursor *cursor)
{
	return read_integer(cursor, sizeof(uint64_t));
}

const char *cursor_string(struct cursor *cursor)
{
	const uint8_t *start = cursor->next;
	const uint8_t *nul = cursor_left(cursor) ? memchr(start, '\0', cursor_left(cursor)) : NULL;

	if (!nul) {
		fail(cursor);
		return "";
	}
	cursor->next = nul + 1;
	return (const char *)start;
}

uint64_t cursor_long_varint_(struct cursor *cursor)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64 && cursor->next < cursor->end; shift += 7) {
		const uint8_t byte = *cursor->next++;

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	fail(cursor);
	return 0;
}
