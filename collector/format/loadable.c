#include "config.h"

#include "collector/format/loadable.h"

#include <elf.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	MAX_DYNAMIC_ENTRIES = 64,
	MAX_LOADER_PATH = 256,
};

/* Unlike pread, this is no cancellation point, and nobody's wrapper sees it. */
static bool read_at(int fd, void *out, size_t size, uint64_t offset)
{
	return syscall(SYS_pread64, fd, out, size, offset) == (long)size;
}

static bool names_other_libc(int fd, const Elf64_Phdr *segment)
{
	char path[MAX_LOADER_PATH] = "";

	return segment->p_filesz < sizeof(path) &&
	       read_at(fd, path, segment->p_filesz, segment->p_offset) && strstr(path, "ld-musl");
}

static bool has_soname(int fd, const Elf64_Phdr *segment)
{
	Elf64_Dyn entry;

	for (size_t i = 0; i < MAX_DYNAMIC_ENTRIES; i++) {
		if (!read_at(fd, &entry, sizeof(entry), segment->p_offset + i * sizeof(entry)) ||
		    entry.d_tag == DT_NULL)
			break;
		if (entry.d_tag == DT_SONAME)
			return true;
	}
	return false;
}

static enum loadable inspect_segments(int fd, const Elf64_Ehdr *header)
{
	enum loadable verdict = UNLOADABLE_STATIC;
	Elf64_Phdr segment;

	for (size_t i = 0; i < header->e_phnum; i++) {
		if (!read_at(fd, &segment, sizeof(segment), header->e_phoff + i * sizeof(segment)))
			return LOADABLE;
		if (segment.p_type == PT_INTERP)
			return names_other_libc(fd, &segment) ? UNLOADABLE_OTHER_LIBC : LOADABLE;
		/* The loader itself may be run as a program. */
		if (segment.p_type == PT_DYNAMIC && has_soname(fd, &segment))
			verdict = LOADABLE;
	}
	return verdict;
}

static bool is_set_id(int fd)
{
	struct stat status;

	return !syscall(SYS_fstat, fd, &status) &&
	       ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
		(status.st_mode & S_ISGID && status.st_gid != getgid()));
}

enum loadable loadable_inspect(int fd)
{
	Elf64_Ehdr header;

	if (!read_at(fd, &header, sizeof(header), 0) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
		return LOADABLE;
	if (header.e_ident[EI_CLASS] == ELFCLASS32)
		return UNLOADABLE_32_BIT;
	return is_set_id(fd) ? UNLOADABLE_SET_ID : inspect_segments(fd, &header);
}

const char *loadable_obstacle(enum loadable verdict)
{
	static const char *const texts[LOADABLE_END] = {
		[UNLOADABLE_32_BIT] = "is a 32-bit program",
		[UNLOADABLE_OTHER_LIBC] = "does not use glibc",
		[UNLOADABLE_STATIC] = "is statically linked",
		[UNLOADABLE_SET_ID] = "is set-user-ID or set-group-ID",
	};

	return verdict < LOADABLE_END ? texts[verdict] : NULL;
}
