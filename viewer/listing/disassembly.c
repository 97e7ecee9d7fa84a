/* Instructions in the order of their addresses, each run of them under its source line. */
#include "config.h"

#include <inttypes.h>

#include "collector/base/text.h"
#include "viewer/listing/listing.h"
#include "viewer/symbols/instructions.h"

enum {
	BYTES_WIDTH = 8 * 3
};

struct disassembly {
	struct listing *listing;
	struct image *image;
	struct debug_info *info;
	instruction_list instructions;
	struct map branch_targets;
	struct map shown_lines; /* a line has its numbers and remarks only the first time */
	source_frames frames;
};

static void name_target(const struct disassembly *work, const struct piece *piece,
			const struct instruction *instruction, struct buffer *text)
{
	const uint64_t target = instruction->target;
	const char *imported =
		instruction->slot ? image_slot_name(work->image, instruction->slot) : NULL;

	if (imported) {
		AUTO_FREE char *name = demangle_symbol(imported);

		buffer_printf(text, " <%s>", name);
	}
	if (!target || (!instruction->is_call && target >= piece->start && target < piece->end))
		return;
	AUTO_FREE char *name = code_name_at(work->image, &work->listing->session->naming, target);
	const struct code_range function = image_function_at(work->image, target);
	if (target > function.start && target < function.end)
		buffer_printf(text, " <%s+0x%" PRIx64 ">", name, target - function.start);
	else
		buffer_printf(text, " <%s>", name);
}

static void add_instruction(struct disassembly *work, const struct piece *piece,
			    const struct instruction *instruction, struct source_line source)
{
	struct listing *listing = work->listing;
	struct buffer text = { 0 };

	if (map_find(&work->branch_targets, instruction->address))
		vector_push(&listing->entries,
			    (struct entry){ ENTRY_BRANCH_TARGET, false, source,
					    instruction->address, 0,
					    .text = xstrdup("<branch target>") });
	if (listing->style->shows_bytes) {
		for (size_t i = 0; i < instruction->size; i++)
			buffer_printf(&text, "%02x ", instruction->bytes[i]);
		buffer_printf(&text, "%*s", MAX(BYTES_WIDTH - (int)text.size, 0) + 1, "");
	}
	buffer_append_string(&text, instruction->text);
	name_target(work, piece, instruction, &text);
	vector_push(&listing->entries,
		    (struct entry){ ENTRY_INSTRUCTION, true, source, instruction->address,
				    instruction->size, buffer_take_string(&text),
				    instruction->target, instruction->is_call,
				    .inlined = vector_last(&work->frames).inlined });
}

static void add_source(struct disassembly *work, struct source_line source)
{
	struct listing *listing = work->listing;
	const struct listed_file *file = listing_file(listing, source.file);
	const uint64_t key[] = { (uintptr_t)file, source.line };
	const bool is_first =
		!map_insert(&work->shown_lines, hash_bytes(key, sizeof(key)))->value++;

	if (is_first)
		listing_add_remarks(listing, file, source.line);
	if (listing->style->hides_source || source.line > file->lines.count)
		return;
	listing_add_line(listing, file, source.line, is_first && listing->style->annotates_source);
	vector_last(&listing->entries).inlined = vector_last(&work->frames).inlined;
}

/* Returns the first instruction after the piece. */
static size_t add_piece(struct disassembly *work, const struct piece *piece, size_t next)
{
	struct source_line last = { piece->definition.file, 0 };

	listing_add_index(work->listing, piece, NULL);
	for (; next < work->instructions.count; next++) {
		const struct instruction *instruction = &work->instructions.items[next];

		if (instruction->address >= piece->end)
			break;
		debug_info_frames(work->info, instruction->address, &work->frames);
		const struct source_line source = vector_last(&work->frames).source;
		if (source.file && source.line) {
			const bool is_same_file = same_file(source.file, last.file);
			const bool is_own = same_file(source.file, piece->definition.file);

			if (!is_same_file) {
				listing_add_index(work->listing, piece,
						  is_own ? NULL : source.file);
				vector_last(&work->listing->entries).changes_file = true;
			}
			if (!is_same_file || source.line != last.line)
				add_source(work, source);
			last = source;
		}
		add_instruction(work, piece, instruction, source);
	}
	return next;
}

static bool is_wanted(const struct listing *listing, const struct piece *piece)
{
	return piece->is_target || !listing->target->is_alone;
}

static struct error *decode(struct disassembly *work)
{
	const struct listing *listing = work->listing;

	vector_for_each (piece, &listing->map.pieces) {
		if (!is_wanted(listing, piece))
			continue;
		struct cursor code = symbols_code(listing->session->symbols,
						  listing->target->module, piece->start);
		const size_t size = MIN(cursor_left(&code), piece->end - piece->start);
		struct error *err = instructions_decode(&work->instructions,
							cursor_slice(&code, size), piece->start);
		if (err)
			return err;
	}
	vector_for_each (instruction, &work->instructions)
		if (instruction->target && instruction->target != MAP_NO_KEY &&
		    !instruction->is_call)
			map_insert(&work->branch_targets, instruction->target);
	return NULL;
}

static void disassembly_deinit(struct disassembly *work)
{
	instructions_deinit(&work->instructions);
	map_deinit(&work->branch_targets);
	map_deinit(&work->shown_lines);
	vector_deinit(&work->frames);
}

struct error *listing_add_disassembly(struct listing *listing)
{
	struct module *module = listing->target->module;
	struct symbols *symbols = listing->session->symbols;
	AUTO_DEINIT(disassembly_deinit)
	struct disassembly work = { .listing = listing,
				    .image = symbols_image(symbols, module),
				    .info = symbols_debug_info(symbols, module) };
	const char *path = symbols_object(module)->path;

	if (symbols_object(module)->type == STORED_GENERATED)
		return error_new("the instructions of generated code are not recorded");
	if (symbols_object(module)->type == STORED_KERNEL)
		return error_new(
			"the instructions of the kernel are not recorded; `pcs` gives the offsets");
	if (work.image && elf_getident(image_elf(work.image), NULL)[EI_CLASS] != ELFCLASS64)
		return error_new("%s is not 64-bit code", path);
	struct error *err = decode(&work);
	if (err)
		return err;
	if (!work.instructions.count)
		return error_new("cannot read the code: %s is missing, another build, or has only "
				 "debug information",
				 path);
	listing_name_module(listing, module);
	if (listing->target->file)
		listing_file(listing, listing->target->file);
	size_t next = 0;
	vector_for_each (piece, &listing->map.pieces)
		if (is_wanted(listing, piece))
			next = add_piece(&work, piece, next);
	return NULL;
}
