#include "config.h"

#include "viewer/symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>

#include "collector/base/alloc.h"
#include "collector/base/text.h"

struct error *elf_file_init(struct elf_file *file, const char *path, int flags)
{
	/* The path comes from a file, and merely opening a device can have effects. */
	if (stat(path, &file->status))
		return error_from_errno(errno, "cannot open %s", path);
	if (!S_ISREG(file->status.st_mode))
		return error_new("%s is not a regular file", path);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | flags);
	if (fd < 0 || fstat(fd, &file->status))
		return error_from_errno(errno, "cannot open %s", path);
	elf_version(EV_CURRENT);
	file->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (!file->elf || elf_kind(file->elf) != ELF_K_ELF || elf_cntl(file->elf, ELF_C_FDREAD)) {
		elf_end(TAKE(file->elf));
		return error_new("%s is not an ELF file", path);
	}
	file->path = xstrdup(path);
	return NULL;
}

void elf_file_deinit(struct elf_file *file)
{
	elf_end(TAKE(file->elf));
	free(TAKE(file->path));
}

bool elf_has_build_id(Elf *elf, const char *wanted)
{
	AUTO_DEINIT(buffer_deinit) struct buffer hex = { 0 };
	const void *bytes;
	const ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	for (ssize_t i = 0; i < size; i++)
		buffer_printf(&hex, "%02x", ((const uint8_t *)bytes)[i]);
	return text_equal(buffer_string(&hex), wanted);
}

Elf_Scn *elf_section_named(Elf *elf, const char *name)
{
	GElf_Shdr header;
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
			continue;
		const char *found = elf_strptr(elf, names, header.sh_name);
		if (found && text_equal(found, name))
			return section;
	}
	return NULL;
}

bool elf_has_dwarf(Elf *elf)
{
	return elf_section_named(elf, ".debug_info") || elf_section_named(elf, ".zdebug_info");
}
