/* Growing bytes, for binary data and for text. All zeroes is an empty buffer. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "collector/base/macros.h"

enum {
	VARINT_MAX_SIZE = 10
};

struct buffer {
	uint8_t *data;
	size_t size, capacity;
};

void buffer_deinit(struct buffer *buffer);
/* Room for @more bytes after the end. The caller fills some and adds that many to `size`. */
uint8_t *buffer_reserve(struct buffer *buffer, size_t more);
void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_append_byte(struct buffer *buffer, uint8_t byte);
void buffer_append_string(struct buffer *buffer, const char *text);
/* Unsigned LEB128. */
void buffer_append_varint(struct buffer *buffer, uint64_t value);
void buffer_append_varints(struct buffer *buffer, const uint64_t *values, size_t count);
PRINTF_LIKE(2, 3) void buffer_printf(struct buffer *buffer, const char *format, ...);
/* The contents as a string, valid until the buffer next changes. */
char *buffer_string(struct buffer *buffer);
/* The contents as a string that the caller frees. The buffer is left empty. */
char *buffer_take_string(struct buffer *buffer);
