#include "config.h"

#include "collector/base/buffer.h"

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

void buffer_append_varint(struct buffer *buffer, uint64_t value)
{
	uint8_t *out = buffer_reserve(buffer, VARINT_MAX_SIZE);

	for (; value >= 0x80; value >>= 7)
		*out++ = (uint8_t)(value | 0x80);
	*out++ = (uint8_t)value;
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
