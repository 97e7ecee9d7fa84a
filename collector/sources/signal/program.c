#include "config.h"

#include "collector/sources/signal/program.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "collector/object/elf_file.h"

static const char *loader_obstacle(Elf *elf)
{
	size_t count = 0;
	bool has_soname = false;
	GElf_Phdr header;

	elf_getphdrnum(elf, &count);
	for (size_t i = 0; i < count && gelf_getphdr(elf, (int)i, &header); i++) {
		const bool is_dynamic = header.p_type == PT_DYNAMIC;
		const Elf_Data *data =
			header.p_type == PT_INTERP || is_dynamic
				? elf_getdata_rawchunk(elf, (int64_t)header.p_offset,
						       header.p_filesz,
						       is_dynamic ? ELF_T_DYN : ELF_T_BYTE)
				: NULL;

		if (data && !is_dynamic)
			return memmem(data->d_buf, data->d_size, "ld-musl", strlen("ld-musl"))
				       ? "does not use glibc"
				       : NULL;
		for (size_t n = 0; data && n < data->d_size / sizeof(Elf64_Dyn); n++)
			has_soname |= ((const Elf64_Dyn *)data->d_buf)[n].d_tag == DT_SONAME;
	}
	/* The loader itself may be run as a program. */
	return has_soname ? NULL : "is statically linked";
}

const char *program_obstacle(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	AUTO(elf_end) Elf *elf = fd < 0 ? NULL : elf_file_open(fd);
	struct stat status;

	if (!elf || fstat(fd, &status))
		return NULL;
	if (gelf_getclass(elf) != ELFCLASS64)
		return "is a 32-bit program";
	if (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
	    ((status.st_mode & S_ISGID) && status.st_gid != getgid()))
		return "is set-user-ID or set-group-ID";
	return loader_obstacle(elf);
}
