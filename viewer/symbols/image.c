#include "config.h"

#include "viewer/symbols/image.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/symbols/debug_file.h"
#include "viewer/symbols/eh_frame.h"

struct image {
	const struct load_object *object;
	struct elf_file file, debug;
	VECTOR(struct elf_file) shared;
	struct debug_search search;
	bool has_searched, has_read;
	code_ranges symbols;
	code_ranges labels;   /* symbols without a size, as assembly code has */
	code_ranges sections; /* those with code */
	code_ranges unwound;
	Elf_Scn *unread_eh_frame; /* needed only for code that no symbol covers */
};

static bool is_same_build(Elf *elf, const struct stat *status, const struct load_object *object,
			  bool is_copy)
{
	const uint64_t mtime = status->st_mtim.tv_sec * NS_PER_SECOND + status->st_mtim.tv_nsec;
	const bool same_size = (uint64_t)status->st_size == object->size;

	/* A copy's time changes whenever the experiment is copied, but its size must not. */
	if (is_copy && object->size && !same_size)
		return false;
	if (*object->build_id)
		return elf_has_build_id(elf, object->build_id);
	return is_copy || (same_size && mtime == object->mtime);
}

static void add_symbols(struct image *image, Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const int type = GELF_ST_TYPE(symbol.st_info);

		if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
		    symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS)
			continue;
		const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
		if (name && *name && *name != '$' && *name != '.')
			code_ranges_add(symbol.st_size ? &image->symbols : &image->labels,
					symbol.st_value, symbol.st_size, name);
	}
}

/* Returns whether there was a full symbol table. */
static bool read_sections(struct image *image, Elf *elf)
{
	bool has_symtab = false;
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
			continue;
		const char *name = elf_strptr(elf, names, header.sh_name);
		has_symtab |= header.sh_type == SHT_SYMTAB;
		if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
			add_symbols(image, elf, section, &header);
		else if (header.sh_flags & SHF_EXECINSTR)
			code_ranges_add(&image->sections, header.sh_addr, header.sh_size, NULL);
		else if (elf == image->file.elf && name && text_equal(name, ".eh_frame"))
			image->unread_eh_frame = section;
	}
	return has_symtab;
}

static Elf *separate_debug_file(struct image *image)
{
	if (!image->has_searched)
		debug_file_of_object(&image->search, image->object, image->file.elf, &image->debug);
	image->has_searched = true;
	return image->debug.elf;
}

static void read_symbols(struct image *image)
{
	image->has_read = true;
	if (!read_sections(image, image->file.elf) && separate_debug_file(image))
		read_sections(image, image->debug.elf);
	code_ranges_sort(&image->symbols);
	code_ranges_sort(&image->labels);
	code_ranges_sort(&image->sections);
}

void image_add_archives(struct image *image, const char *folder)
{
	vector_for_each (known, &image->search.archives)
		if (text_equal(*known, folder))
			return;
	vector_push(&image->search.archives, xstrdup(folder));
}

Elf *image_elf(const struct image *image)
{
	return image->file.elf;
}

const char *image_path(const struct image *image)
{
	return image->file.path;
}

Elf *image_debug_elf(struct image *image)
{
	if (elf_has_dwarf(image->file.elf))
		return image->file.elf;
	return elf_has_dwarf(separate_debug_file(image)) ? image->debug.elf : NULL;
}

const char *image_debug_path(struct image *image)
{
	const Elf *elf = image_debug_elf(image);

	if (!elf)
		return NULL;
	return elf == image->file.elf ? image->file.path : image->debug.path;
}

Elf *image_find_by_build_id(struct image *image, const char *build_id, const char **ret_path)
{
	struct elf_file file = { 0 };

	debug_file_by_build_id(&image->search, build_id, &file);
	if (file.elf)
		vector_push(&image->shared, file);
	if (ret_path)
		*ret_path = file.path;
	return file.elf;
}

struct error *image_open(const char *path, const struct load_object *object, bool is_copy,
			 struct image **ret)
{
	AUTO(image_destroy) struct image *image = NEW(struct image);
	AUTO_FREE char *folder = path_directory(path);
	struct error *err = elf_file_init(&image->file, path, is_copy ? O_NOFOLLOW : 0);

	if (err)
		return err;
	if (!is_same_build(image->file.elf, &image->file.status, object, is_copy))
		return error_new("%s is not the build that was recorded", path);
	image->object = object;
	if (is_copy)
		image_add_archives(image, folder);
	*ret = TAKE(image);
	return NULL;
}

void image_destroy(struct image *image)
{
	if (!image)
		return;
	elf_file_deinit(&image->file);
	elf_file_deinit(&image->debug);
	vector_for_each (file, &image->shared)
		elf_file_deinit(file);
	vector_deinit(&image->shared);
	debug_search_deinit(&image->search);
	vector_deinit(&image->symbols);
	vector_deinit(&image->labels);
	vector_deinit(&image->sections);
	vector_deinit(&image->unwound);
	free(image);
}

static uint64_t end_before(const code_ranges *ranges, uint64_t address)
{
	const struct code_range *range = code_ranges_before(ranges, address);

	return range ? range->reach : 0;
}

/* Code that neither a symbol nor an unwind table bounds starts where the last known code ends. */
static struct code_range gap_at(const struct image *image, uint64_t address)
{
	const struct code_range *section = code_ranges_find(&image->sections, address);
	const struct code_range *label = code_ranges_before(&image->labels, address);
	const uint64_t after_symbol = end_before(&image->symbols, address);
	const uint64_t after_table = end_before(&image->unwound, address);

	if (!section)
		return (struct code_range){ .start = address, .end = address };
	const uint64_t start = MAX(section->start, MAX(after_symbol, after_table));
	if (label && label->start >= start)
		return *label;
	return (struct code_range){ .start = start, .end = start };
}

struct code_range image_function_at(struct image *image, uint64_t address)
{
	if (!image->has_read)
		read_symbols(image);
	const struct code_range *found = code_ranges_find(&image->symbols, address);
	if (found)
		return *found;
	if (image->unread_eh_frame) {
		eh_frame_add_ranges(image->file.elf, TAKE(image->unread_eh_frame), &image->unwound);
		code_ranges_sort(&image->unwound);
	}
	found = code_ranges_find(&image->unwound, address);
	if (!found)
		return gap_at(image, address);

	struct code_range function = *found;
	const struct code_range *label = code_ranges_before(&image->labels, address);
	const uint64_t after_symbol = end_before(&image->symbols, address);
	function.start = MAX(function.start, after_symbol);
	if (label && label->start >= function.start) {
		function.start = label->start;
		function.name = label->name;
	}
	return function;
}
