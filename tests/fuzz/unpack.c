/* unpack DATA_FILE > SEED: its chunks, decompressed and without checksums, for experiment.c. */
#include "config.h"

#include <stdio.h>

#include "viewer/reader/data_file.h"

static void append_chunk(struct buffer *seed, const struct chunk_header *header,
			 struct cursor payload)
{
	const uint64_t numbers[] = { header->first, header->count, header->first_time,
				     header->last_time, header->raw_size };

	buffer_append_byte(seed, header->type);
	buffer_append_byte(seed, header->kind);
	buffer_append_varints(seed, numbers, ARRAY_SIZE(numbers));
	buffer_append(seed, payload.next, cursor_left(&payload));
}

int main(int argc, char **argv)
{
	AUTO_DEINIT(buffer_deinit) struct buffer seed = { 0 };
	struct data_file file;
	struct chunk chunk;
	struct cursor payload;

	if (argc != 2)
		return error_report("unpack", error_new("name one data file"));
	struct error *err = data_file_open(&file, argv[1]);
	for (uint64_t offset = FILE_HEADER_SIZE;
	     !err && data_file_find_chunk(&file, offset, &chunk);
	     offset = chunk.offset + CHUNK_HEADER_SIZE + chunk.header.stored_size) {
		if (data_file_load(&file, &chunk) &&
		    data_file_unpack(&file, &chunk.header, &payload))
			append_chunk(&seed, &chunk.header, payload);
		else
			err = error_new("%s is damaged", argv[1]);
	}
	data_file_close(&file);
	if (!err && seed.size && fwrite(seed.data, seed.size, 1, stdout) != 1)
		err = error_from_errno(errno, "cannot write");
	return error_report("unpack", err);
}
