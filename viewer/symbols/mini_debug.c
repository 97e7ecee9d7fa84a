#include "config.h"

#include "viewer/symbols/mini_debug.h"

#include <lzma.h>

#include "viewer/symbols/elf_file.h"

enum {
	MAX_MEBIBYTES = 256,
	MAX_SIZE = MAX_MEBIBYTES << 20,
	STEP = 64 << 10,
};

static struct error *decompress(const Elf_Data *data, struct buffer *out)
{
	AUTO_DEINIT(lzma_end) lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status = lzma_stream_decoder(&stream, MAX_SIZE, 0);

	stream.next_in = data->d_buf;
	stream.avail_in = data->d_size;
	while (status == LZMA_OK && out->size < MAX_SIZE) {
		stream.next_out = buffer_reserve(out, STEP);
		stream.avail_out = STEP;
		status = lzma_code(&stream, LZMA_FINISH);
		out->size += STEP - stream.avail_out;
	}
	if (status == LZMA_OK || status == LZMA_MEMLIMIT_ERROR)
		return error_new("its .gnu_debugdata exceeds the limit of %d MiB", MAX_MEBIBYTES);
	return status == LZMA_STREAM_END ? NULL : error_new("its .gnu_debugdata is damaged");
}

struct error *mini_debug_init(struct mini_debug *mini, Elf *object)
{
	Elf_Scn *section = elf_section_named(object, ".gnu_debugdata");
	const Elf_Data *data = elf_rawdata(section, NULL);

	if (!section)
		return NULL;
	struct error *err = decompress(data ? data : &(Elf_Data){ 0 }, &mini->bytes);
	if (!err) {
		mini->elf = elf_memory((char *)mini->bytes.data, mini->bytes.size);
		if (elf_kind(mini->elf) != ELF_K_ELF)
			err = error_new("its .gnu_debugdata holds no ELF file");
	}
	if (err)
		mini_debug_deinit(mini);
	return err;
}

void mini_debug_deinit(struct mini_debug *mini)
{
	elf_end(TAKE(mini->elf));
	buffer_deinit(&mini->bytes);
}
