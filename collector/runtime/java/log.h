/* The writing end of format/java_log.h. Any thread may use it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "collector/format/java_log.h"

/* All zeroes is an empty one. */
struct entry {
	uint8_t *bytes;
	size_t size, capacity;
	bool has_failed;
};

void entry_add_bytes(struct entry *entry, const void *bytes, size_t size);
void entry_add_16(struct entry *entry, uint16_t number);
void entry_add_32(struct entry *entry, uint32_t number);
void entry_add_address(struct entry *entry, const void *address);
/* NULL is the empty text. */
void entry_add_text(struct entry *entry, const char *text);

/* False if it cannot be made, or has been already. */
bool log_create(void);
bool log_is_cut(void);
/* Releases @entry. */
void log_append(enum java_record type, struct entry *entry);
