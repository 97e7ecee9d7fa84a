#include "config.h"

#include "viewer/reader/data_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>

enum {
	SEARCH_WINDOW = 16 << 10
};

static bool read_at(const struct data_file *file, void *out, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		const ssize_t got = pread(file->fd, (char *)out + done, size - done, offset + done);

		if (got > 0)
			done += (size_t)got;
		else if (got == 0 || errno != EINTR)
			return false;
	}
	return true;
}

static struct error *check_header(const struct data_file *file, const char *path)
{
	uint8_t header[FILE_HEADER_SIZE];
	uint32_t version;

	if (!read_at(file, header, sizeof(header), 0))
		return error_new("%s is cut short: nothing in it can be read", path);
	if (!file_header_decode(header, &version))
		return error_new("%s is damaged, or is not Dwell's: its header is wrong", path);
	if (version > FORMAT_VERSION)
		return error_new("%s has format version %" PRIu32
				 ", and this Dwell reads up to %d: use a newer Dwell",
				 path, version, FORMAT_VERSION);
	return NULL;
}

struct error *data_file_open(struct data_file *file, const char *path)
{
	struct stat status;

	*file = (struct data_file){ .fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
	if (file->fd < 0 || fstat(file->fd, &status))
		return error_from_errno(errno, "cannot open %s", path);
	if (!S_ISREG(status.st_mode))
		return error_new("%s is not a regular file", path);
	struct error *err = check_header(file, path);
	if (err)
		return err;

	/* The lock before the size, so that a recording that ends meanwhile is not called cut. */
	file->is_locked = flock(file->fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
	flock(file->fd, LOCK_UN);
	if (fstat(file->fd, &status))
		return error_from_errno(errno, "cannot read %s", path);
	file->size = MAX((uint64_t)status.st_size, FILE_HEADER_SIZE);
	return NULL;
}

struct error *data_file_share(struct data_file *file, const struct data_file *other)
{
	*file = (struct data_file){ fcntl(other->fd, F_DUPFD_CLOEXEC, 0), .size = other->size };
	return file->fd < 0 ? error_from_errno(errno, "cannot read the open epoch") : NULL;
}

void data_file_close(struct data_file *file)
{
	close_and_reset(&file->fd);
	buffer_deinit(&file->stored);
	buffer_deinit(&file->raw);
	ZSTD_freeDCtx(TAKE(file->decompressor));
}

bool data_file_find_chunk(struct data_file *file, uint64_t offset, struct chunk *ret)
{
	uint8_t window[SEARCH_WINDOW];

	for (size_t size = CHUNK_HEADER_SIZE; offset + CHUNK_HEADER_SIZE <= file->size;
	     size = MIN(sizeof(window), file->size - offset)) {
		const bool readable = read_at(file, window, size, offset);

		for (size_t i = 0; i + CHUNK_HEADER_SIZE <= size; i++, offset++) {
			if (readable && chunk_header_decode(window + i, &ret->header)) {
				ret->offset = offset;
				return true;
			}
		}
	}
	*ret = (struct chunk){ .offset = file->size };
	return false;
}

bool data_file_load(struct data_file *file, const struct chunk *chunk)
{
	const size_t size = chunk->header.stored_size;
	uint8_t *stored = buffer_reserve(&file->stored, size);

	return read_at(file, stored, size, chunk->offset + CHUNK_HEADER_SIZE) &&
	       format_checksum(stored, size) == chunk->header.payload_checksum;
}

bool data_file_unpack(struct data_file *file, const struct chunk_header *header, struct cursor *ret)
{
	uint8_t *raw = buffer_reserve(&file->raw, header->raw_size);

	if (!file->decompressor)
		file->decompressor = ZSTD_createDCtx();
	*ret = cursor_over(raw, header->raw_size);
	return file->decompressor &&
	       ZSTD_decompressDCtx(file->decompressor, raw, header->raw_size, file->stored.data,
				   header->stored_size) == header->raw_size;
}

/* A column with as many bytes as rows, as those of threads, CPUs and classes mostly are. */
static void decode_bytes(struct cursor *column, uint64_t *restrict values, size_t rows)
{
	const uint8_t *bytes = column->next;
	uint8_t all = 0;

	for (size_t row = 0; row < rows; row++) {
		values[row] = bytes[row];
		all |= bytes[row];
	}
	column->failed |= all >= 0x80;
	column->next = column->end;
}

/* As for samples of equal weight. */
static bool decode_constant(struct cursor *column, uint64_t *values, size_t rows)
{
	struct cursor rest = *column;
	const uint64_t value = cursor_varint(&rest);
	const size_t size = cursor_left(column) - cursor_left(&rest);

	if (rest.failed || cursor_left(column) != size * rows ||
	    memcmp(column->next, rest.next, cursor_left(&rest)) != 0)
		return false;
	for (size_t row = 0; row < rows; row++)
		values[row] = value;
	column->next = column->end;
	return true;
}

/* Most of the time of reading events goes here. Up to three bytes are decoded without a call. */
static void decode_column(struct cursor *column, uint64_t *restrict values, size_t rows)
{
	const uint8_t *next = column->next, *const end = column->end;

	for (size_t row = 0; row < rows; row++) {
		const bool has_room = end - next >= 3;

		if (has_room && next[0] < 0x80) {
			values[row] = *next++;
		} else if (has_room && next[1] < 0x80) {
			values[row] = (next[0] & 0x7f) | next[1] << 7;
			next += 2;
		} else if (has_room && next[2] < 0x80) {
			values[row] = (next[0] & 0x7f) | (next[1] & 0x7f) << 7 | next[2] << 14;
			next += 3;
		} else {
			column->next = next;
			values[row] = cursor_varint(column);
			next = column->next;
		}
	}
	column->next = next;
}

bool columns_decode_some(struct columns *columns, struct cursor payload, size_t count, size_t rows,
			 const bool *skips)
{
	/* A value takes at least a byte, which bounds what a false row count can allocate. */
	if (count * rows > cursor_left(&payload))
		return false;
	vector_reserve(&columns->values, count * rows);
	columns->rows = rows;
	for (size_t i = 0; i < count; i++) {
		const uint64_t size = cursor_varint(&payload);
		struct cursor column = cursor_slice(&payload, size);

		if (skips && skips[i])
			cursor_bytes(&column, cursor_left(&column));
		else if (cursor_left(&column) == rows)
			decode_bytes(&column, columns_at(columns, i), rows);
		else if (!decode_constant(&column, columns_at(columns, i), rows))
			decode_column(&column, columns_at(columns, i), rows);
		if (column.failed || cursor_left(&column))
			return false;
	}
	return true;
}

bool columns_decode(struct columns *columns, struct cursor payload, size_t count, size_t rows)
{
	return columns_decode_some(columns, payload, count, rows, NULL);
}

void columns_deinit(struct columns *columns)
{
	vector_deinit(&columns->values);
}
