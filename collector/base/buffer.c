#include "config.h"

#include "collector/base/buffer.h"

#include <stdbool.h>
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

/* The same for up to 14 bits, with no branch to mispredict. */
static uint8_t *put_two_bytes(uint8_t *out, uint32_t value)
{
	const uint32_t has_second = value >= 0x80;

	out[0] = (uint8_t)(value | has_second << 7);
	out[1] = (uint8_t)(value >> 7);
	return out + 1 + has_second;
}

void buffer_append_varint(struct buffer *buffer, uint64_t value)
{
	const uint8_t *end = put_varint(buffer_reserve(buffer, VARINT_MAX_SIZE), value);

	buffer->size = (size_t)(end - buffer->data);
}

enum {
	GROUP = 16 /* a fixed count, which compilers turn into vector code */
};

static bool put_if_small(uint8_t *restrict out, const uint64_t *restrict values)
{
	uint64_t bits = 0;

	for (size_t i = 0; i < GROUP; i++) {
		bits |= values[i];
		out[i] = (uint8_t)values[i];
	}
	return bits < 0x80;
}

void buffer_append_varints(struct buffer *buffer, const uint64_t *values, size_t count)
{
	uint8_t *out = buffer_reserve(buffer, count * VARINT_MAX_SIZE);
	size_t i = 0;

	for (; i + GROUP <= count && put_if_small(out, values + i); i += GROUP)
		out += GROUP;
	for (; i < count; i++) {
		const uint64_t value = values[i];

		if (value < 0x4000)
			out = put_two_bytes(out, (uint32_t)value);
		else
			out = put_varint(out, value);
	}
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
