/* The framing of an experiment's data file. doc/format.md is the specification. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPERIMENT_SUFFIX ".er"
#define EXPERIMENT_DATA "data"
#define EXPERIMENT_NOTES "notes"
#define EXPERIMENT_ARCHIVES "archives"
#define GROUP_SUFFIX ".erg"
#define GROUP_FIRST_LINE "#analyzer experiment group"

#define FILE_MAGIC "DWELL\r\n\032"
#define CHUNK_MAGIC \
	"\xd7" \
	"CHK"

enum {
	FORMAT_VERSION = 1,
	FILE_MAGIC_SIZE = 8,
	FILE_HEADER_SIZE = 16,
	CHUNK_MAGIC_SIZE = 4,
	CHUNK_HEADER_SIZE = 52,
	CHUNK_MAX_SIZE = 16 << 20, /* of a payload, stored or decompressed */
	STACK_MAX_DEPTH = 4096,	   /* real frames; an artificial root and leaf may be added */
};

enum chunk_type {
	CHUNK_RECORDS = 1,
	CHUNK_FRAMES = 2,
	CHUNK_STACKS = 3,
	CHUNK_EVENTS = 4,
	CHUNK_TOTALS = 5,
};

struct chunk_header {
	uint16_t type;
	uint16_t kind;	   /* of events and totals */
	uint32_t sequence; /* 0, 1, 2...: shows that a chunk is missing */
	uint32_t first;	   /* frames, stacks: the first id; totals: see doc/format.md */
	uint32_t count;
	uint32_t stored_size, raw_size;
	uint64_t first_time, last_time;
	uint32_t payload_checksum;
};

uint32_t format_checksum(const void *data, size_t size);

void file_header_encode(uint8_t out[FILE_HEADER_SIZE]);
/* False if the magic or the checksum is wrong. */
bool file_header_decode(const uint8_t in[FILE_HEADER_SIZE], uint32_t *ret_version);

void chunk_header_encode(const struct chunk_header *header, uint8_t out[CHUNK_HEADER_SIZE]);
/* False if the magic or the checksum is wrong, or a size is above the limit. */
bool chunk_header_decode(const uint8_t in[CHUNK_HEADER_SIZE], struct chunk_header *ret);

/* Differences are stored with the sign in the lowest bit, so that small ones stay short. */
static inline uint64_t zigzag_encode(uint64_t difference)
{
	return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t zigzag_decode(uint64_t stored)
{
	return stored >> 1 ^ (0 - (stored & 1));
}
