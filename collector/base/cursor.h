/*
 * Reads untrusted little-endian data. A read past the end gives zero and sets `failed`, which
 * stays set: read a whole record, then check once.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cursor {
	const uint8_t *next, *end;
	bool failed;
};

static inline struct cursor cursor_over(const void *data, size_t size)
{
	return (struct cursor){ .next = data, .end = size ? (const uint8_t *)data + size : data };
}

static inline size_t cursor_left(const struct cursor *cursor)
{
	return (size_t)(cursor->end - cursor->next);
}

/* Step over @size bytes and return their start, or NULL. */
const void *cursor_bytes(struct cursor *cursor, size_t size);
/* Step over @size bytes and return a cursor for them alone. */
struct cursor cursor_slice(struct cursor *cursor, size_t size);
uint8_t cursor_u8(struct cursor *cursor);
uint16_t cursor_u16(struct cursor *cursor);
uint32_t cursor_u32(struct cursor *cursor);
uint64_t cursor_u64(struct cursor *cursor);
/* A NUL-terminated string inside the data, or "". */
const char *cursor_string(struct cursor *cursor);

uint64_t cursor_long_varint_(struct cursor *cursor);

/* Unsigned LEB128. */
static inline uint64_t cursor_varint(struct cursor *cursor)
{
	if (cursor->next < cursor->end && *cursor->next < 0x80)
		return *cursor->next++;
	return cursor_long_varint_(cursor);
}
