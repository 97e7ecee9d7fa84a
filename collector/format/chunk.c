#include "config.h"

#include "collector/format/chunk.h"

#include <string.h>
#include <zlib.h>

enum {
	CHECKSUM_SIZE = 4
};

static void put(uint8_t **out, uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		*(*out)++ = (uint8_t)(value >> (8 * i));
}

static uint64_t get(const uint8_t **in, size_t size)
{
	uint64_t value = 0;

	for (size_t i = 0; i < size; i++)
		value |= (uint64_t)(*(*in)++) << (8 * i);
	return value;
}

uint32_t format_checksum(const void *data, size_t size)
{
	return (uint32_t)crc32_z(0, data, size);
}

/* Both headers end in the checksum of their other bytes. */
static void seal(uint8_t *header, size_t size)
{
	uint8_t *out = header + size - CHECKSUM_SIZE;

	put(&out, format_checksum(header, size - CHECKSUM_SIZE), CHECKSUM_SIZE);
}

static bool is_sealed(const uint8_t *header, size_t size)
{
	const uint8_t *in = header + size - CHECKSUM_SIZE;

	return get(&in, CHECKSUM_SIZE) == format_checksum(header, size - CHECKSUM_SIZE);
}

void file_header_encode(uint8_t out[FILE_HEADER_SIZE])
{
	uint8_t *next = mempcpy(out, FILE_MAGIC, FILE_MAGIC_SIZE);

	put(&next, FORMAT_VERSION, 4);
	seal(out, FILE_HEADER_SIZE);
}

bool file_header_decode(const uint8_t in[FILE_HEADER_SIZE], uint32_t *ret_version)
{
	const uint8_t *next = in + FILE_MAGIC_SIZE;

	*ret_version = (uint32_t)get(&next, 4);
	return memcmp(in, FILE_MAGIC, FILE_MAGIC_SIZE) == 0 && is_sealed(in, FILE_HEADER_SIZE);
}

void chunk_header_encode(const struct chunk_header *header, uint8_t out[CHUNK_HEADER_SIZE])
{
	uint8_t *next = mempcpy(out, CHUNK_MAGIC, CHUNK_MAGIC_SIZE);

	put(&next, header->type, 2);
	put(&next, header->kind, 2);
	put(&next, header->sequence, 4);
	put(&next, header->first, 4);
	put(&next, header->count, 4);
	put(&next, header->stored_size, 4);
	put(&next, header->raw_size, 4);
	put(&next, header->first_time, 8);
	put(&next, header->last_time, 8);
	put(&next, header->payload_checksum, 4);
	seal(out, CHUNK_HEADER_SIZE);
}

bool chunk_header_decode(const uint8_t in[CHUNK_HEADER_SIZE], struct chunk_header *ret)
{
	const uint8_t *next = in + CHUNK_MAGIC_SIZE;

	if (memcmp(in, CHUNK_MAGIC, CHUNK_MAGIC_SIZE) != 0 || !is_sealed(in, CHUNK_HEADER_SIZE))
		return false;
	ret->type = (uint16_t)get(&next, 2);
	ret->kind = (uint16_t)get(&next, 2);
	ret->sequence = (uint32_t)get(&next, 4);
	ret->first = (uint32_t)get(&next, 4);
	ret->count = (uint32_t)get(&next, 4);
	ret->stored_size = (uint32_t)get(&next, 4);
	ret->raw_size = (uint32_t)get(&next, 4);
	ret->first_time = get(&next, 8);
	ret->last_time = get(&next, 8);
	ret->payload_checksum = (uint32_t)get(&next, 4);
	return ret->stored_size <= CHUNK_MAX_SIZE && ret->raw_size <= CHUNK_MAX_SIZE;
}
