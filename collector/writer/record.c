#include "config.h"

#include "collector/writer/record.h"

#include <string.h>

void record_number(struct record *record, unsigned tag, uint64_t value)
{
	buffer_append_varint(&record->attributes, tag << 1 | WIRE_NUMBER);
	buffer_append_varint(&record->attributes, value);
}

void record_bytes(struct record *record, unsigned tag, const void *data, size_t size)
{
	buffer_append_varint(&record->attributes, tag << 1 | WIRE_BYTES);
	buffer_append_varint(&record->attributes, size);
	buffer_append(&record->attributes, data, size);
}

void record_text(struct record *record, unsigned tag, const char *text)
{
	if (text)
		record_bytes(record, tag, text, strlen(text));
}

void record_finish(struct record *record, struct buffer *out)
{
	buffer_append_varint(out, record->type);
	buffer_append_varint(out, record->attributes.size);
	buffer_append(out, record->attributes.data, record->attributes.size);
	buffer_deinit(&record->attributes);
}
