#include "config.h"

#include "collector/sources/kernel/loaded.h"

#include <elf.h>
#include <linux/bpf.h>
#include <sys/syscall.h>

#include "collector/base/cursor.h"
#include "collector/base/file.h"

enum {
	MAX_FILE_SIZE = 4 << 20,
	MAX_PROGRAM_FUNCTIONS = 256, /* the verifier's limit */
	MODULE_FIELDS = 6,	     /* name, size, users, their names, state, address */
};

static void read_if_there(const char *root, const char *name, struct buffer *contents)
{
	AUTO_FREE char *path = xasprintf("%s%s", root, name);

	error_destroy(file_read(path, MAX_FILE_SIZE, contents));
}

static void add_module(char *line, kernel_images *images)
{
	const char *fields[MODULE_FIELDS];

	for (size_t i = 0; i < MODULE_FIELDS; i++)
		if (!(fields[i] = strsep(&line, " ")))
			return;
	vector_push(images, (struct kernel_image){ .path = xasprintf("[%s]", fields[0]),
						   .start = strtoull(fields[5], NULL, 16),
						   .size = strtoull(fields[1], NULL, 10) });
}

void kernel_loaded_modules(const char *root, kernel_images *images)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	read_if_there(root, "/proc/modules", &text);
	for (char *rest = buffer_string(&text), *line; (line = strsep(&rest, "\n"));)
		add_module(line, images);
}

static size_t padded(size_t size)
{
	return (size + 3) & ~(size_t)3;
}

void kernel_loaded_build_id(const char *root, const char *module, struct kernel_image *image)
{
	AUTO_FREE char *name = module ? xasprintf("/sys/module/%s/notes/.note.gnu.build-id", module)
				      : xstrdup("/sys/kernel/notes");
	AUTO_DEINIT(buffer_deinit) struct buffer contents = { 0 };

	read_if_there(root, name, &contents);
	for (struct cursor notes = cursor_over(contents.data, contents.size);
	     cursor_left(&notes) && !notes.failed;) {
		const uint32_t owner_size = cursor_u32(&notes), size = cursor_u32(&notes);
		const uint32_t type = cursor_u32(&notes);
		const void *owner = cursor_bytes(&notes, padded(owner_size));
		const void *id = cursor_bytes(&notes, padded(size));

		if (owner && id && type == NT_GNU_BUILD_ID && size <= BUILD_ID_MAX_SIZE &&
		    owner_size == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(owner, ELF_NOTE_GNU, owner_size)) {
			memcpy(image->build_id, id, size);
			image->build_id_size = size;
		}
	}
}

static int ask_bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return (int)syscall(SYS_bpf, command, attr, sizeof(*attr));
}

/* 0 after the last, with errno ENOENT. */
static uint32_t next_program(uint32_t id)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.start_id = id;
	return ask_bpf(BPF_PROG_GET_NEXT_ID, &attr) ? 0 : attr.next_id;
}

static void add_sizes(uint32_t id, struct map *sizes)
{
	uint64_t starts[MAX_PROGRAM_FUNCTIONS] = { 0 };
	uint32_t lengths[MAX_PROGRAM_FUNCTIONS] = { 0 };
	struct bpf_prog_info info = {
		.nr_jited_ksyms = MAX_PROGRAM_FUNCTIONS,
		.nr_jited_func_lens = MAX_PROGRAM_FUNCTIONS,
		.jited_ksyms = (uintptr_t)starts,
		.jited_func_lens = (uintptr_t)lengths,
	};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_id = id;
	AUTO_CLOSE int fd = ask_bpf(BPF_PROG_GET_FD_BY_ID, &attr);
	attr.info.bpf_fd = (uint32_t)fd;
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)&info;
	if (fd < 0 || ask_bpf(BPF_OBJ_GET_INFO_BY_FD, &attr))
		return;
	for (size_t i = 0; i < MAX_PROGRAM_FUNCTIONS && starts[i]; i++)
		map_insert(sizes, starts[i])->value = lengths[i];
}

void kernel_loaded_program_sizes(struct map *sizes)
{
	for (uint32_t id = next_program(0); id; id = next_program(id))
		add_sizes(id, sizes);
}

/* Not of the file as a whole, whose counts of users change all the time. */
uint64_t kernel_loaded_module_stamp(const char *root)
{
	AUTO_DEINIT(kernel_images_deinit) kernel_images modules = { 0 };
	uint64_t stamp = 0;

	kernel_loaded_modules(root, &modules);
	vector_for_each (module, &modules)
		stamp = hash_next(stamp ^ module->start) +
			hash_bytes(module->path, strlen(module->path)) + module->size;
	return stamp;
}

uint64_t kernel_loaded_program_stamp(void)
{
	uint64_t stamp = 1;

	for (uint32_t id = next_program(0); id; id = next_program(id))
		stamp = hash_next(stamp + id);
	return errno == ENOENT ? stamp | 1 : 0;
}

void kernel_images_deinit(kernel_images *images)
{
	vector_for_each (image, images)
		free(image->path);
	vector_deinit(images);
}
