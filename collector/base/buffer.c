#include "config.h"

#include "collector/base/buffer.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/alloc.h"
#include "collector/base/cleanup.h"

void buffer_deinit(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

uint8_t *buffer_reserve(struct buffer *buffer, size_t more)
{
	if (!buffer->data || buffer->capacity - buffer->size < more) {
		buffer->capacity = MAX(buffer->size + more, buffer->capacity * 2 + 32);
		buffer->data = xreallocarray(buffer->data, buffer->capacity, 1);
	}
	return buffer->data + buffer->size;
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
	if (!size)
		return;
	memcpy(buffer_reserve(buffer, size), data, size);
	buffer->size += size;
}

void buffer_append_byte(struct buffer *buffer, uint8_t byte)
{
	*buffer_reserve(buffer, 1) = byte;
	buffer->size++;
}

void buffer_append_string(struct buffer *buffer, const char *text)
{
	buffer_append(buffer, text, strlen(text));
}

static uint8_t *put_varint(uint8_t *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = (uint8_t)(value | 0x80);
	*out = (uint8_t)value;
	return out + 1;
}

/* The same for up to 28 bits, with no branch to mispredict. It writes 4 bytes. */
static uint8_t *put_short_varint(uint8_t *out, uint32_t value)
{
	const unsigned more = (unsigned)(31 - __builtin_clz(value | 1)) * 37 >> 8; /* / 7 */
	const uint32_t halves = (value & 0x3fff) | (value << 2 & 0x3fff0000);
	const uint32_t groups = halves + (halves & 0x3f803f80);
	const uint32_t bytes = htole32(groups | 0x808080U >> (24 - 8 * more));

	memcpy(out, &bytes, sizeof(bytes));
	return out + more + 1;
}

void buffer_append_varint(struct buffer *buffer, uint64_t value)
{
	const uint8_t *end = put_varint(buffer_reserve(buffer, VARINT_MAX_SIZE), value);

	buffer->size = (size_t)(end - buffer->data);
}

void buffer_append_varints(struct buffer *buffer, const uint64_t *values, size_t count)
{
	uint8_t *out = buffer_reserve(buffer, count * VARINT_MAX_SIZE);
	uint64_t bits = 0;

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++) {
		bits |= values[i];
		out[i] = (uint8_t)values[i];
	}
	if (bits < 0x80) {
		buffer->size += count;
		return;
	}
	for (size_t i = 0; i < count; i++)
		out = values[i] >> 28 ? put_varint(out, values[i])
				      : put_short_varint(out, (uint32_t)values[i]);
	buffer->size = (size_t)(out - buffer->data);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);
	buffer_append_string(buffer, text);
}

char *buffer_string(struct buffer *buffer)
{
	*buffer_reserve(buffer, 1) = '\0';
	return (char *)buffer->data;
}

char *buffer_take_string(struct buffer *buffer)
{
	char *text = buffer_string(buffer);

	*buffer = (struct buffer){ 0 };
	return text;
}
