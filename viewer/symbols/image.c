#include "config.h"

#include "viewer/symbols/image.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "viewer/symbols/eh_frame.h"

#define DEBUG_FILES "/usr/lib/debug/.build-id"

struct image {
	Elf *elf, *debug;
	code_ranges symbols;
	code_ranges labels;   /* symbols without a size, as assembly code has */
	code_ranges sections; /* those with code */
	code_ranges unwound;
	Elf_Scn *unread_eh_frame; /* needed only for code that no symbol covers */
};

static bool has_build_id(Elf *elf, const char *wanted)
{
	AUTO_DEINIT(buffer_deinit) struct buffer hex = { 0 };
	const void *bytes;
	const ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	for (ssize_t i = 0; i < size; i++)
		buffer_printf(&hex, "%02x", ((const uint8_t *)bytes)[i]);
	return text_equal(buffer_string(&hex), wanted);
}

static struct error *open_elf(const char *path, int flags, struct stat *ret_status, Elf **ret)
{
	/* The path comes from a file, and merely opening a device can have effects. */
	if (stat(path, ret_status))
		return error_from_errno(errno, "cannot open %s", path);
	if (!S_ISREG(ret_status->st_mode))
		return error_new("%s is not a regular file", path);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | flags);
	if (fd < 0 || fstat(fd, ret_status))
		return error_from_errno(errno, "cannot open %s", path);
	elf_version(EV_CURRENT);
	*ret = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (!*ret || elf_kind(*ret) != ELF_K_ELF || elf_cntl(*ret, ELF_C_FDREAD)) {
		elf_end(TAKE(*ret));
		return error_new("%s is not an ELF file", path);
	}
	return NULL;
}

static bool is_same_build(Elf *elf, const struct stat *status, const struct load_object *object,
			  bool is_copy)
{
	const uint64_t mtime = status->st_mtim.tv_sec * NS_PER_SECOND + status->st_mtim.tv_nsec;
	const bool same_size = (uint64_t)status->st_size == object->size;

	/* A copy's time changes whenever the experiment is copied, but its size must not. */
	if (is_copy && object->size && !same_size)
		return false;
	if (*object->build_id)
		return has_build_id(elf, object->build_id);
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
		else if (elf == image->elf && name && text_equal(name, ".eh_frame"))
			image->unread_eh_frame = section;
	}
	return has_symtab;
}

static void read_debug_file(struct image *image, const char *build_id)
{
	AUTO_FREE char *path = xasprintf(DEBUG_FILES "/%.2s/%s.debug", build_id, build_id + 2);
	struct stat status;

	error_destroy(open_elf(path, 0, &status, &image->debug));
	if (image->debug && has_build_id(image->debug, build_id))
		read_sections(image, image->debug);
}

struct error *image_open(const char *path, const struct load_object *object, bool is_copy,
			 struct image **ret)
{
	AUTO(image_destroy) struct image *image = NEW(struct image);
	struct stat status;
	struct error *err = open_elf(path, is_copy ? O_NOFOLLOW : 0, &status, &image->elf);

	if (err)
		return err;
	if (!is_same_build(image->elf, &status, object, is_copy))
		return error_new("%s is not the build that was recorded", path);
	if (!read_sections(image, image->elf) && *object->build_id)
		read_debug_file(image, object->build_id);
	code_ranges_sort(&image->symbols);
	code_ranges_sort(&image->labels);
	code_ranges_sort(&image->sections);
	*ret = TAKE(image);
	return NULL;
}

void image_destroy(struct image *image)
{
	if (!image)
		return;
	elf_end(image->elf);
	elf_end(image->debug);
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
	const struct code_range *found = code_ranges_find(&image->symbols, address);

	if (found)
		return *found;
	if (image->unread_eh_frame) {
		eh_frame_add_ranges(image->elf, TAKE(image->unread_eh_frame), &image->unwound);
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
