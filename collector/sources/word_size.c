#include "config.h"

#include "collector/sources/word_size.h"

#include <fcntl.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/object/elf_file.h"
#include "collector/sources/collection.h"

#define REFUSAL "cannot sample %s: it is a 32-bit program, and Dwell records only 64-bit ones"

static bool is_32_bit(int fd)
{
	AUTO(elf_end) Elf *elf = fd < 0 ? NULL : elf_file_open(fd);

	return elf && gelf_getclass(elf) == ELFCLASS32;
}

struct error *word_size_check(const char *path, const char *name)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	return is_32_bit(fd) ? error_new(REFUSAL, name) : NULL;
}

void word_size_warn(const struct process *process, const char *name)
{
	struct collection *collection = process->collection;
	const char *base = path_base(name);
	/* Some callers have only the kernel's short name. */
	const uint64_t key = hash_bytes(base, strnlen(base, TASK_NAME_SIZE - 1));

	if (process->writer && !map_insert(&collection->refused_programs, key)->value++)
		collection_message(collection, SEVERITY_WARNING, REFUSAL, base);
}

void word_size_inspect(const struct process *process)
{
	size_t count;
	const struct mapping *mappings = address_space_mappings(process->space, &count);

	for (size_t i = 0; process->executable && i < count; i++) {
		const struct object *object = mappings[i].object;

		if (object->type == OBJECT_ELF && !object->is_native &&
		    text_equal(object->path, process->executable) && is_32_bit(object->fd))
			word_size_warn(process, object->path);
	}
}
