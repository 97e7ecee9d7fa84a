#include "config.h"

#include "collector/writer/chunk_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <zstd.h>

#include "collector/base/file.h"

enum {
	COMPRESSION_LEVEL = 1,
	BUSY_TABLE = 1 << 14, /* rows */
};

void chunk_file_init_in_memory(struct chunk_file *file)
{
	*file = (struct chunk_file){ .fd = -1 };
	file_header_encode(buffer_reserve(&file->pending, FILE_HEADER_SIZE));
	file->pending.size = FILE_HEADER_SIZE;
}

struct error *chunk_file_init(struct chunk_file *file, const char *directory)
{
	chunk_file_init_in_memory(file);
	file->path = path_join(directory, EXPERIMENT_DATA);
	file->fd = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
	if (file->fd < 0)
		return error_from_errno(errno, "cannot create %s", file->path);

	/* Without locks, as on some network file systems, a live experiment reads as cut short. */
	flock(file->fd, LOCK_EX);
	return NULL;
}

void chunk_file_deinit(struct chunk_file *file)
{
	close_and_reset(&file->fd);
	buffer_deinit(&file->pending);
	free(file->path);
}

/* One for all files, since setting it up costs more than a small chunk does. */
static size_t compress(void *out, size_t room, const struct buffer *payload)
{
	static ZSTD_CCtx *context;

	if (!context)
		context = ZSTD_createCCtx();
	return context ? ZSTD_compressCCtx(context, out, room, payload->data, payload->size,
					   COMPRESSION_LEVEL)
		       : ZSTD_compress(out, room, payload->data, payload->size, COMPRESSION_LEVEL);
}

void chunk_file_add(struct chunk_file *file, struct chunk_header header,
		    const struct buffer *payload)
{
	if (file->errnum)
		return;

	const size_t bound = ZSTD_compressBound(payload->size);
	uint8_t *out = buffer_reserve(&file->pending, CHUNK_HEADER_SIZE + bound);
	uint8_t *stored = out + CHUNK_HEADER_SIZE;
	const size_t size = compress(stored, bound, payload);
	if (ZSTD_isError(size) || MAX(size, payload->size) > CHUNK_MAX_SIZE) {
		file->errnum = ZSTD_isError(size) ? ENOMEM : EMSGSIZE;
		return;
	}
	header.sequence = file->next_sequence++;
	header.raw_size = (uint32_t)payload->size;
	header.stored_size = (uint32_t)size;
	header.payload_checksum = format_checksum(stored, size);
	chunk_header_encode(&header, out);
	file->pending.size += CHUNK_HEADER_SIZE + size;
}

bool chunk_file_add_table(struct chunk_file *file, struct chunk_header header,
			  struct buffer *columns, size_t column_count)
{
	/* Fresh pages would cost a busy table more than its encoding does. */
	static struct buffer payload;

	payload.size = 0;
	for (size_t i = 0; i < column_count; i++) {
		buffer_append_varint(&payload, columns[i].size);
		buffer_append(&payload, columns[i].data, columns[i].size);
		if (header.type == CHUNK_EVENTS && header.count >= BUSY_TABLE)
			columns[i].size = 0;
		else
			buffer_deinit(&columns[i]);
	}
	if (ZSTD_compressBound(payload.size) > CHUNK_MAX_SIZE)
		return false;
	chunk_file_add(file, header, &payload);
	return true;
}

bool chunk_file_write(struct chunk_file *file)
{
	if (!file->path)
		return !file->errnum;
	if (!file->errnum && !write_all(file->fd, file->pending.data, file->pending.size))
		file->errnum = errno;
	if (!file->errnum)
		file->size += file->pending.size;
	file->pending.size = 0;
	return !file->errnum;
}
