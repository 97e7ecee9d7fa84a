#include "config.h"

#include "collector/object/companion.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "collector/base/alloc.h"
#include "collector/base/buffer.h"
#include "collector/base/file.h"
#include "collector/object/elf_file.h"

enum {
	MAX_SMALL_SECTION = 4096,
	BLOCK_SIZE = 1 << 16,
	NOTE_HEAD_SIZE = sizeof(Elf64_Nhdr) + sizeof(ELF_NOTE_GNU),
};

struct quest {
	const struct object *object;
	const char *section;
	const char *link; /* the name in .gnu_debuglink, or NULL */
	uint32_t checksum;
	int found;
};

static const Elf_Data *small_section(Elf *elf, const char *name)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(elf, name, &header);

	return section && header.sh_size <= MAX_SMALL_SECTION ? elf_rawdata(section, NULL) : NULL;
}

/* A name, padding, and a checksum. The name is @elf's. */
static void read_link(struct quest *quest, Elf *elf)
{
	const Elf_Data *data = small_section(elf, ".gnu_debuglink");

	if (!data || data->d_size <= sizeof(quest->checksum))
		return;
	const size_t room = data->d_size - sizeof(quest->checksum);

	if (!memchr(data->d_buf, '\0', room))
		return;
	quest->link = data->d_buf;
	memcpy(&quest->checksum, quest->link + room, sizeof(quest->checksum));
}

static uint32_t checksum_of(int fd)
{
	AUTO_FREE uint8_t *block = xmalloc(BLOCK_SIZE);
	uLong sum = 0;
	off_t done = 0;

	for (ssize_t got; (got = pread(fd, block, BLOCK_SIZE, done)) > 0; done += got)
		sum = crc32(sum, block, (uInt)got);
	return (uint32_t)sum;
}

/* By the section, since the program headers of a debug file may point anywhere. */
static bool has_build_id(Elf *elf, const struct object *object)
{
	const Elf_Data *note = small_section(elf, ".note.gnu.build-id");

	return note && note->d_size >= NOTE_HEAD_SIZE + object->build_id_size &&
	       !memcmp((const char *)note->d_buf + NOTE_HEAD_SIZE, object->build_id,
		       object->build_id_size);
}

static void consider(struct quest *quest, const char *path)
{
	struct stat status;
	GElf_Shdr header;

	if (quest->found >= 0 || stat(path, &status) || !S_ISREG(status.st_mode))
		return;
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	AUTO(elf_end) Elf *elf = fd < 0 ? NULL : elf_file_open(fd);

	if (elf_file_section(elf, quest->section, &header) &&
	    (quest->object->build_id_size ? has_build_id(elf, quest->object)
					  : checksum_of(fd) == quest->checksum))
		quest->found = take_fd(&fd);
}

/* Frees @path. */
static void look_at(struct quest *quest, char *path)
{
	AUTO_FREE char *ours = path;
	AUTO_FREE char *theirs = xasprintf("/proc/%d/root/%s", quest->object->first_user, ours);

	consider(quest, theirs);
	consider(quest, ours);
}

static void look_in(struct quest *quest, const char *folder, const char *home)
{
	AUTO_DEINIT(buffer_deinit) struct buffer digits = { 0 };

	for (size_t i = 0; i < quest->object->build_id_size; i++)
		buffer_printf(&digits, "%02x", quest->object->build_id[i]);
	if (digits.size) {
		const char *id = buffer_string(&digits);

		look_at(quest, xasprintf("%s/.build-id/%.2s/%s.debug", folder, id, id + 2));
		look_at(quest, xasprintf("%s/%s.debug", folder, id));
	}
	if (quest->link) {
		look_at(quest, xasprintf("%s/%s/%s", folder, home, quest->link));
		look_at(quest, xasprintf("%s/%s", folder, quest->link));
	}
}

int companion_open(const struct object *object, const char *section)
{
	struct quest quest = { .object = object, .section = section, .found = -1 };
	AUTO(elf_end) Elf *elf = object_is_intact(object) ? elf_file_open(object->fd) : NULL;
	AUTO_FREE char *home = path_directory(object->path);
	const char *chosen = getenv("DWELL_DEBUG_PATH");
	AUTO_FREE char *folders = xstrdup(chosen ? chosen : "");

	read_link(&quest, elf);
	for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));)
		if (*folder)
			look_in(&quest, folder, home);
	look_in(&quest, "/usr/lib/debug", home);
	if (quest.link) {
		look_at(&quest, xasprintf("%s/.debug/%s", home, quest.link));
		look_at(&quest, xasprintf("%s/%s", home, quest.link));
	}
	return quest.found;
}
