#include "config.h"

#include "viewer/cli/list_code.h"

#include <gelf.h>
#include <inttypes.h>
#include <stdio.h>

#include "viewer/symbols/decoder.h"
#include "viewer/symbols/elf_file.h"
#include "viewer/symbols/functions.h"
#include "viewer/symbols/segments.h"

static bool is_x86_64(Elf *elf)
{
	GElf_Ehdr header;

	return gelf_getehdr(elf, &header) && header.e_machine == EM_X86_64 &&
	       header.e_ident[EI_CLASS] == ELFCLASS64 &&
	       (header.e_type == ET_EXEC || header.e_type == ET_DYN);
}

/* Returns the number of instructions. */
static uint64_t list_piece(struct decoder *decoder, Elf *elf, const struct code_range *piece)
{
	struct cursor rest = segments_bytes_at(elf, piece->start);
	struct cursor code =
		cursor_slice(&rest, MIN(cursor_left(&rest), piece->end - piece->start));
	uint64_t count = 0;

	printf("fn=at %" PRIx64 "\n", piece->start);
	for (uint64_t address = piece->start; cursor_left(&code); count++) {
		size_t size;

		decoder_read(decoder, code, address, &size);
		printf("0x%" PRIx64 " 1\n", address);
		cursor_bytes(&code, size);
		address += size;
	}
	return count;
}

static struct error *list_file(struct decoder *decoder, Elf *elf, const char *path)
{
	bool is_damaged = false;
	struct function_table *table = function_table_create(elf, NULL, &is_damaged);
	code_ranges pieces = function_table_pieces(table);
	uint64_t total = 0;

	printf("positions: instr\nevents: Ir\nob=%s\n", path);
	vector_for_each (piece, &pieces)
		total += list_piece(decoder, elf, piece);
	vector_deinit(&pieces);
	function_table_destroy(table);
	if (is_damaged)
		return error_new("%s is damaged", path);
	return total ? NULL : error_new("neither symbols nor unwind tables show code in %s", path);
}

struct error *list_code_main(const char *program UNUSED, int argc, char **argv)
{
	AUTO_DEINIT(decoder_deinit) struct decoder decoder = { 0 };
	struct elf_file file = { 0 };

	if (argc != 2)
		return error_new("only Dwell's recorder runs this");
	if (strchr(argv[1], '\n'))
		return error_new("the file's path has a line break");
	struct error *err =
		decoder_init(&decoder, CS_OPT_SYNTAX_INTEL) ?: elf_file_init(&file, argv[1], 0);
	if (!err && !is_x86_64(file.elf))
		err = error_new("%s is not an x86-64 program or shared library", argv[1]);
	err = err ?: list_file(&decoder, file.elf, argv[1]);
	elf_file_deinit(&file);
	return err;
}
