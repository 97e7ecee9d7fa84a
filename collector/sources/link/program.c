#include "config.h"

#include "collector/sources/link/program.h"

#include <fcntl.h>
#include <gelf.h>

#include "collector/base/cleanup.h"
#include "collector/base/text.h"
#include "collector/format/loadable.h"
#include "collector/format/trace_heap.h"
#include "collector/sources/link/exports.h"
#include "collector/sources/procfs.h"

const char *program_obstacle(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	return loadable_obstacle(loadable_inspect(fd));
}

const char *program_heap_obstacle(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	return fd >= 0 && exports_file_has(fd, "malloc") ? HEAP_BUILT_IN : NULL;
}

static bool has_symbol(Elf *elf, Elf_Scn *section, const char *name)
{
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
		return false;

	Elf_Data *symbols = elf_getdata(section, NULL);
	for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++)
		if (text_equal(elf_strptr(elf, header.sh_link, symbol.st_name) ?: "", name))
			return true;
	return false;
}

/* GCC's programs import the symbol, and Clang's export it. */
bool program_has_thread_sanitizer(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	Elf *elf = fd >= 0 && elf_version(EV_CURRENT) ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
	bool is_found = false;

	for (Elf_Scn *section = NULL; elf && !is_found && (section = elf_nextscn(elf, section));)
		is_found = has_symbol(elf, section, "__tsan_init");
	elf_end(elf);
	return is_found;
}

const char *program_obstacle_of(pid_t pid)
{
	AUTO_CLOSE int fd = procfs_open(pid, 0, "exe");

	return loadable_obstacle(loadable_inspect(fd));
}
