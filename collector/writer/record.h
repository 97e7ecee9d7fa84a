/* Builds one record of format/records.h: struct record record = { .type = RECORD_... }; */
#pragma once

#include <stdint.h>

#include "collector/base/buffer.h"
#include "collector/format/records.h"

struct record {
	enum record_type type;
	struct buffer attributes;
};

void record_number(struct record *record, unsigned tag, uint64_t value);
void record_bytes(struct record *record, unsigned tag, const void *data, size_t size);
/* A NULL @text adds nothing. */
void record_text(struct record *record, unsigned tag, const char *text);
/* Append the encoded record to @out, and release it. */
void record_finish(struct record *record, struct buffer *out);
