#include "config.h"

#include "collector/object/locate.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "collector/base/file.h"
#include "collector/object/proc_maps.h"

enum {
	MAX_LOADED_HEADERS = 64,
	COPY_SIZE = 1 << 16,
	LOADER_WAITS = 25,
	LOADER_WAIT_US = 2000,
};
#define MAX_IMAGE_SIZE (UINT64_C(2) << 30)

static bool same_inode(const struct mapping_report *a, const struct mapping_report *b)
{
	return a->device == b->device && a->inode == b->inode;
}

/* Map the file here too, to learn what numbers the kernel gives to a mapping of it. */
static bool maps_alike(int fd, const struct mapping_report *report)
{
	void *probe = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0);
	bool alike = false;

	if (probe == MAP_FAILED)
		return false;
	AUTO_DEINIT(proc_maps_deinit) struct proc_maps maps = { 0 };
	AUTO(error_destroy) struct error *err = proc_maps_read(getpid(), &maps);

	vector_for_each (line, &maps.lines)
		if (line->report.start == (uintptr_t)probe)
			alike = same_inode(&line->report, report);
	munmap(probe, 1);
	return alike;
}

static bool is_later_generation(int fd, const struct mapping_report *report)
{
	long generation = 0;

	return report->inode_generation && !ioctl(fd, FS_IOC_GETVERSION, &generation) &&
	       (uint32_t)generation != (uint32_t)report->inode_generation;
}

static bool is_mapped_file(int fd, const struct mapping_report *report)
{
	struct statfs system;
	struct stat status;

	if (fstat(fd, &status) || is_later_generation(fd, report))
		return false;
	if (status.st_ino == report->inode && status.st_dev == report->device)
		return true;
	/* On overlayfs and btrfs, stat and mappings disagree about the device. */
	if (fstatfs(fd, &system))
		return false;
	if (system.f_type == OVERLAYFS_SUPER_MAGIC && status.st_ino == report->inode)
		return true;
	return maps_alike(fd, report);
}

/* Frees @path. */
static int open_if_mapped(char *path, const struct mapping_report *report)
{
	AUTO_FREE char *owned = path;
	struct stat status;

	/* Merely opening a device or a FIFO can have effects. */
	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return -1;
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	return fd >= 0 && is_mapped_file(fd, report) ? take_fd(&fd) : -1;
}

int locate_file(pid_t pid, const struct mapping_report *report, const char *path)
{
	int fd = open_if_mapped(xasprintf("/proc/%d/root%s", pid, path), report);

	if (fd < 0)
		fd = open_if_mapped(xstrdup(path), report);
	if (fd < 0)
		fd = open_if_mapped(xasprintf("/proc/%d/exe", pid), report);
	if (fd < 0)
		fd = open_if_mapped(xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid,
					      report->start, report->end),
				    report);
	return fd;
}

/* Where the file's first page is, provided that the process still has the reported mapping. */
static uint64_t find_file_start(const struct proc_maps *maps, const struct mapping_report *report)
{
	uint64_t start = 0;
	bool follows_same_file = false;

	vector_for_each (line, &maps->lines) {
		const bool same = same_inode(&line->report, report);

		/* lld starts several segments within the first page. */
		if (same && !line->report.file_offset && !follows_same_file)
			start = line->report.start;
		if (line->report.end > report->start)
			return same && line->report.start <= report->start ? start : 0;
		follows_same_file = same && !line->report.file_offset;
	}
	return 0;
}

static bool read_exactly(int memory, uint64_t address, void *out, size_t size)
{
	return pread(memory, out, size, (off_t)address) == (ssize_t)size;
}

static bool copy_segment(int memory, uint64_t bias, const Elf64_Phdr *segment, int image)
{
	AUTO_FREE void *block = xmalloc(COPY_SIZE);

	if (segment->p_offset > MAX_IMAGE_SIZE || segment->p_filesz > MAX_IMAGE_SIZE ||
	    lseek(image, (off_t)segment->p_offset, SEEK_SET) < 0)
		return false;
	for (uint64_t done = 0; done < segment->p_filesz; done += COPY_SIZE) {
		const size_t size = MIN((uint64_t)COPY_SIZE, segment->p_filesz - done);

		if (!read_exactly(memory, bias + segment->p_vaddr + done, block, size) ||
		    !write_all(image, block, size))
			return false;
	}
	return true;
}

static bool maps_offset_at(pid_t pid, uint64_t address, uint64_t offset)
{
	AUTO_DEINIT(proc_maps_deinit) struct proc_maps maps = { 0 };
	AUTO(error_destroy) struct error *err = proc_maps_read(pid, &maps);

	vector_for_each (line, &maps.lines)
		if (line->report.end > address)
			return line->report.file_offset + (address - line->report.start) == offset;
	return true;
}

/* We hear of a library's code before the loader has put its later segments in their places. */
static void await_segment(pid_t pid, uint64_t bias, const Elf64_Phdr *segment)
{
	for (int i = 0;
	     i < LOADER_WAITS && !maps_offset_at(pid, bias + segment->p_vaddr, segment->p_offset);
	     i++)
		usleep(LOADER_WAIT_US);
}

/* Writable segments stay zero: they hold the process's data, which must not be archived. */
static bool copy_image(pid_t pid, int memory, uint64_t start, int image)
{
	Elf64_Phdr headers[MAX_LOADED_HEADERS];
	const Elf64_Phdr *first = NULL, *dynamic = NULL;
	uint64_t size = 0;
	Elf64_Ehdr file;

	if (!read_exactly(memory, start, &file, sizeof(file)) ||
	    memcmp(file.e_ident, ELFMAG, SELFMAG) != 0 || file.e_ident[EI_CLASS] != ELFCLASS64 ||
	    file.e_phnum > MAX_LOADED_HEADERS ||
	    !read_exactly(memory, start + file.e_phoff, headers, file.e_phnum * sizeof(*headers)))
		return false;
	for (const Elf64_Phdr *header = headers; header < headers + file.e_phnum; header++) {
		if (header->p_type == PT_DYNAMIC)
			dynamic = header;
		if (header->p_type != PT_LOAD)
			continue;
		first = first ? first : header;
		size = MAX(size, header->p_offset + header->p_filesz);
		if ((header->p_flags & (PF_W | PF_X)) != PF_W &&
		    !copy_segment(memory, start + first->p_offset - first->p_vaddr, header, image))
			return false;
	}
	if (!first || size > MAX_IMAGE_SIZE || ftruncate(image, (off_t)size))
		return false;
	if (dynamic) {
		const uint64_t bias = start + first->p_offset - first->p_vaddr;

		await_segment(pid, bias, dynamic);
		if (!copy_segment(memory, bias, dynamic, image))
			return false;
	}
	file.e_shoff = file.e_shnum = file.e_shstrndx = 0;
	return pwrite(image, &file, sizeof(file), 0) == sizeof(file);
}

int locate_in_memory(pid_t pid, const struct mapping_report *report)
{
	AUTO_DEINIT(proc_maps_deinit) struct proc_maps maps = { 0 };
	AUTO(error_destroy) struct error *err = proc_maps_read(pid, &maps);
	const uint64_t start = find_file_start(&maps, report);

	if (!start)
		return -1;
	AUTO_FREE char *path = xasprintf("/proc/%d/mem", maps.reader);
	AUTO_CLOSE int memory = open(path, O_RDONLY | O_CLOEXEC);
	AUTO_CLOSE int image = memfd_create("dwell-image", MFD_CLOEXEC);

	return memory >= 0 && image >= 0 && copy_image(pid, memory, start, image) ? take_fd(&image)
										  : -1;
}

int locate_vdso(void)
{
	const Elf64_Ehdr *file = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	AUTO_CLOSE int image = memfd_create("dwell-vdso", MFD_CLOEXEC);

	/* The whole file is mapped, and its section headers come last. */
	if (!file || image < 0 ||
	    !write_all(image, file, file->e_shoff + (size_t)file->e_shnum * file->e_shentsize))
		return -1;
	return take_fd(&image);
}
