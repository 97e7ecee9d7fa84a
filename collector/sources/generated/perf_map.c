#include "config.h"

#include "collector/sources/generated/perf_map.h"

#include <ctype.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/sources/collection.h"

/* File times and a process's start both move in ticks. */
#define CLOCK_SLACK (20 * NS_PER_MS)

enum {
	MAX_FILE_SIZE = 256 << 20,
	MAX_LINE_SIZE = 64 << 10,
	TAIL_SIZE = 256,
};

struct perf_map {
	struct process *process;
	int folder; /* the process's own /tmp */
	char *name;
	uid_t real_user, effective_user;
	uint64_t started; /* on the real-time clock */
	bool has_warned;

	struct stat seen; /* when last read */
	off_t position;
	uint64_t tail;	 /* a hash of the bytes before it, which tells a rewritten file */
	bool skips_line; /* it is too long */
};

static int open_folder(pid_t pid)
{
	const struct open_how how = { .flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
				      .resolve = RESOLVE_IN_ROOT };
	AUTO_CLOSE int root = procfs_open(pid, 0, "root");
	const int folder = (int)syscall(SYS_openat2, root, "tmp", &how, sizeof(how));

	/* Without openat2, a link would lead out of the process's root. */
	return folder >= 0 ? folder : openat(root, "tmp", (int)how.flags | O_NOFOLLOW);
}

/* The number in @column of a line of the status file, or the last one if there are fewer. */
static uint64_t status_column(const char *status, const char *key, unsigned column,
			      uint64_t fallback)
{
	const char *line = strstr(status, key);
	char *rest = line ? (char *)line + strlen(key) : NULL;
	uint64_t value = fallback;

	for (unsigned i = 0; rest && *rest == '\t' && i <= column; i++)
		value = strtoull(rest, &rest, 10);
	return value;
}

/* An earlier program of the same process is as foreign as an earlier process. */
static uint64_t start_of(const struct process *process)
{
	const uint64_t now = clock_read(CLOCK_REALTIME);
	struct task_stat stat;

	if (text_ends_with(process->lineage, "_x1") || !procfs_stat(process->pid, 0, &stat))
		return now - (clock_now() - process->born);
	return now - clock_read(CLOCK_BOOTTIME) +
	       stat.start_ticks * (1000 * NS_PER_MS / (uint64_t)sysconf(_SC_CLK_TCK));
}

struct perf_map *perf_map_create(struct process *process)
{
	AUTO_DEINIT(buffer_deinit) struct buffer contents = { 0 };
	struct perf_map *map = NEW(struct perf_map);
	const char *status =
		procfs_read(process->pid, 0, "status", &contents) ? buffer_string(&contents) : "";

	map->process = process;
	map->folder = open_folder(process->pid);
	map->name = xasprintf("perf-%d.map", (pid_t)status_column(status, "\nNSpid:", UINT32_MAX,
								  (uint64_t)process->pid));
	map->real_user = (uid_t)status_column(status, "\nUid:", 0, 0);
	map->effective_user = (uid_t)status_column(status, "\nUid:", 1, 0);
	map->started = start_of(process);
	return map;
}

void perf_map_destroy(struct perf_map *map)
{
	close_and_reset(&map->folder);
	free(map->name);
	free(map);
}

static void warn(struct perf_map *map, const char *what)
{
	if (!map->has_warned)
		collection_message(map->process->collection, SEVERITY_WARNING,
				   "generated code of process %d may lack names: /tmp/%s %s",
				   map->process->pid, map->name, what);
	map->has_warned = true;
}

static bool take_number(char **text, uint64_t *ret)
{
	if (!isxdigit((unsigned char)**text))
		return false;
	errno = 0;
	*ret = strtoull(*text, text, 16);

	const size_t blanks = strspn(*text, " \t");
	*text += blanks;
	return !errno && blanks;
}

static void take_line(struct perf_map *map, char *line)
{
	struct declaration declaration = { .origin = DECLARED_IN_MAP };

	if (!*line)
		return;
	if (!take_number(&line, &declaration.address) || !take_number(&line, &declaration.size) ||
	    !*line || declaration.size > UINT32_MAX)
		return warn(map, "has lines that are not \"START SIZE name\"");
	line[strcspn(line, "\r")] = '\0';
	declaration.name = line;
	declared_load(map->process, &declaration);
}

/* Returns how many of the bytes are done with. */
static size_t take_lines(struct perf_map *map, char *text, size_t size)
{
	char *line = text;

	for (char *end; (end = memchr(line, '\n', size - (size_t)(line - text))); line = end + 1) {
		*end = '\0';
		if (!map->skips_line)
			take_line(map, line);
		map->skips_line = false;
	}
	if (line > text || size < MAX_LINE_SIZE)
		return (size_t)(line - text);
	warn(map, "has a line of more than 64 KiB");
	map->skips_line = true;
	return size;
}

static void take_rest(struct perf_map *map, int fd)
{
	AUTO_FREE char *text = xmalloc(MAX_LINE_SIZE);

	for (size_t taken = 1; taken && map->position < map->seen.st_size;) {
		const ssize_t got = pread(fd, text, MAX_LINE_SIZE, map->position);

		taken = got > 0 ? take_lines(map, text, (size_t)got) : 0;
		map->position += (off_t)taken;
	}
	declared_name_earlier(map->process);
}

static uint64_t hash_tail(int fd, off_t end)
{
	char bytes[TAIL_SIZE];
	const off_t size = MIN(end, (off_t)sizeof(bytes));
	const ssize_t got = pread(fd, bytes, (size_t)size, end - size);

	return got > 0 ? hash_bytes(bytes, (size_t)got) : 0;
}

static uint64_t modified(const struct stat *file)
{
	return (uint64_t)file->st_mtim.tv_sec * 1000 * NS_PER_MS + (uint64_t)file->st_mtim.tv_nsec;
}

/* Anyone can leave a file in /tmp. */
static bool is_acceptable(struct perf_map *map, const struct stat *file)
{
	if (!S_ISREG(file->st_mode))
		warn(map, "is not a regular file");
	else if (file->st_uid && file->st_uid != map->real_user &&
		 file->st_uid != map->effective_user)
		warn(map, "belongs to another user");
	else if (file->st_size > MAX_FILE_SIZE)
		warn(map, "is larger than 256 MiB");
	else
		return true;
	return false;
}

void perf_map_read(struct perf_map *map)
{
	struct stat file;

	if (fstatat(map->folder, map->name, &file, AT_SYMLINK_NOFOLLOW) ||
	    (file.st_ino == map->seen.st_ino && file.st_size == map->seen.st_size &&
	     modified(&file) == modified(&map->seen)) ||
	    !is_acceptable(map, &file))
		return;

	AUTO_CLOSE int fd =
		openat(map->folder, map->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 || fstat(fd, &file))
		return warn(map, "cannot be opened");
	if (!is_acceptable(map, &file))
		return;
	if (file.st_ino != map->seen.st_ino || hash_tail(fd, map->position) != map->tail) {
		map->position = 0;
		map->skips_line = false;
	}
	map->seen = file;
	if (modified(&file) + CLOCK_SLACK < map->started) {
		warn(map, "is older than the process");
		map->position = file.st_size;
	}
	take_rest(map, fd);
	map->tail = hash_tail(fd, map->position);
}
