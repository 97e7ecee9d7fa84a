#include "config.h"

#include "collector/sources/procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"

enum {
	PROC_PATH_SIZE = 80,
	MAX_PROC_FILE_SIZE = 8 << 20,
};

/* Fields of the stat file, numbered as in proc(5). */
enum {
	STAT_PARENT = 4,
	STAT_FLAGS = 9,
	STAT_MINOR_FAULTS = 10,
	STAT_REAPED_MINOR_FAULTS = 11,
	STAT_MAJOR_FAULTS = 12,
	STAT_REAPED_MAJOR_FAULTS = 13,
	STAT_USER_TIME = 14,
	STAT_SYSTEM_TIME = 15,
	STAT_THREADS = 20,
	STAT_START_TIME = 22,
	STAT_HEAP_START = 47,
};

static void make_path(char path[PROC_PATH_SIZE], pid_t pid, pid_t tid, const char *name)
{
	if (tid)
		snprintf(path, PROC_PATH_SIZE, "/proc/%d/task/%d/%s", pid, tid, name);
	else
		snprintf(path, PROC_PATH_SIZE, "/proc/%d/%s", pid, name);
}

int procfs_open(pid_t pid, pid_t tid, const char *name)
{
	char path[PROC_PATH_SIZE];

	make_path(path, pid, tid, name);
	return open(path, O_RDONLY | O_CLOEXEC);
}

bool procfs_read(pid_t pid, pid_t tid, const char *name, struct buffer *contents)
{
	AUTO_CLOSE int fd = procfs_open(pid, tid, name);

	contents->size = 0;
	if (fd < 0)
		return false;
	AUTO(error_destroy)
	struct error *err = file_read_fd(fd, name, MAX_PROC_FILE_SIZE, contents);
	return !err;
}

static bool is_spare(int fd)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)fd < limit.rlim_cur / 2;
}

ssize_t procfs_reread(int *fd, pid_t pid, pid_t tid, const char *name, char *out, size_t size)
{
	const bool is_new = *fd < 0;

	if (is_new && (*fd = procfs_open(pid, tid, name)) < 0)
		return -1;

	const ssize_t length = pread(*fd, out, size - 1, 0);
	out[MAX(length, 0)] = '\0';
	if (is_new && !is_spare(*fd))
		close_and_reset(fd);
	return length;
}

bool procfs_stat(pid_t pid, pid_t tid, struct task_stat *ret)
{
	AUTO_DEINIT(buffer_deinit) struct buffer contents = { 0 };

	if (!procfs_read(pid, tid, "stat", &contents))
		return false;

	/* The name may itself hold blanks and parentheses. */
	const char *name = strchr(buffer_string(&contents), '(');
	char *next = name ? strrchr(name, ')') : NULL;
	if (!next || strlen(next) < sizeof(") R"))
		return false;
	snprintf(ret->name, sizeof(ret->name), "%.*s", (int)(next - name - 1), name + 1);
	ret->state = next[2];
	next += strlen(") R");

	uint64_t field[STAT_HEAP_START + 1];
	for (size_t i = STAT_PARENT; i < ARRAY_SIZE(field); i++)
		field[i] = strtoull(next, &next, 10);
	const uint64_t tick = NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
	ret->parent = (pid_t)field[STAT_PARENT];
	ret->flags = field[STAT_FLAGS];
	ret->minor_faults = field[STAT_MINOR_FAULTS];
	ret->major_faults = field[STAT_MAJOR_FAULTS];
	ret->reaped_minor_faults = field[STAT_REAPED_MINOR_FAULTS];
	ret->reaped_major_faults = field[STAT_REAPED_MAJOR_FAULTS];
	ret->user_time = field[STAT_USER_TIME] * tick;
	ret->system_time = field[STAT_SYSTEM_TIME] * tick;
	ret->threads = field[STAT_THREADS];
	ret->heap_start = field[STAT_HEAP_START];
	ret->start_ticks = field[STAT_START_TIME];
	return true;
}

char *procfs_link(pid_t pid, const char *name)
{
	char path[PROC_PATH_SIZE], target[PATH_MAX];

	make_path(path, pid, 0, name);
	const ssize_t length = readlink(path, target, sizeof(target));
	return length > 0 ? xstrndup(target, (size_t)length) : NULL;
}

bool procfs_find_descriptor(pid_t pid, bool (*matches)(const char *target), int *ret)
{
	char path[PROC_PATH_SIZE];
	uint64_t number;

	*ret = -1;
	make_path(path, pid, 0, "fd");
	DIR *folder = opendir(path);
	if (!folder)
		return false;
	for (const struct dirent *entry; *ret < 0 && (entry = readdir(folder));) {
		AUTO_FREE char *name = xasprintf("fd/%s", entry->d_name);
		AUTO_FREE char *target = procfs_link(pid, name);

		if (target && matches(target) && text_to_unsigned(entry->d_name, INT_MAX, &number))
			*ret = (int)number;
	}
	closedir(folder);
	return true;
}

bool procfs_threads(pid_t pid, pid_list *list)
{
	char path[PROC_PATH_SIZE];
	uint64_t tid;

	list->count = 0;
	make_path(path, pid, 0, "task");
	DIR *listing = opendir(path);
	if (!listing)
		return false;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (text_to_unsigned(entry->d_name, INT_MAX, &tid))
			vector_push(list, (pid_t)tid);
	closedir(listing);
	return list->count > 0;
}

void procfs_children(pid_t pid, pid_list *list)
{
	AUTO_DEINIT(buffer_deinit) struct buffer contents = { 0 };
	pid_list threads = { 0 };

	list->count = 0;
	procfs_threads(pid, &threads);
	vector_for_each (tid, &threads) {
		procfs_read(pid, *tid, "children", &contents);
		char *next = buffer_string(&contents);
		for (long child; (child = strtol(next, &next, 10)) > 0;)
			vector_push(list, (pid_t)child);
	}
	vector_deinit(&threads);
}

bool procfs_value(const char *contents, const char *key, uint64_t *ret)
{
	const size_t length = strlen(key);

	for (const char *line = contents; (line = strstr(line, key)); line += length) {
		if ((line == contents || line[-1] == '\n') && line[length] == ':') {
			*ret = strtoull(line + length + 1, NULL, 10);
			return true;
		}
	}
	return false;
}

uint64_t procfs_status_value(pid_t pid, const char *key)
{
	AUTO_DEINIT(buffer_deinit) struct buffer status = { 0 };
	uint64_t value = 0;

	if (procfs_read(pid, 0, "status", &status))
		procfs_value(buffer_string(&status), key, &value);
	return value;
}

static uint64_t signal_set(const char *status, const char *key)
{
	const char *line = strstr(status, key);

	return line ? strtoull(line + strlen(key), NULL, 16) : 0;
}

bool procfs_signals(pid_t pid, pid_t tid, struct task_signals *ret)
{
	AUTO_DEINIT(buffer_deinit) struct buffer contents = { 0 };

	if (!procfs_read(pid, tid, "status", &contents))
		return false;

	const char *status = buffer_string(&contents);
	*ret = (struct task_signals){
		.pending = signal_set(status, "\nSigPnd:") | signal_set(status, "\nShdPnd:"),
		.blocked = signal_set(status, "\nSigBlk:"),
		.ignored = signal_set(status, "\nSigIgn:"),
		.caught = signal_set(status, "\nSigCgt:"),
	};
	return true;
}

uint64_t procfs_auxiliary(pid_t pid, uint64_t type)
{
	AUTO_DEINIT(buffer_deinit) struct buffer vector = { 0 };
	uint64_t entry[2];

	procfs_read(pid, 0, "auxv", &vector);
	for (size_t at = 0; at + sizeof(entry) <= vector.size; at += sizeof(entry)) {
		memcpy(entry, vector.data + at, sizeof(entry));
		if (entry[0] == type)
			return entry[1];
	}
	return 0;
}

bool procfs_is_alive(pid_t pid)
{
	struct task_stat stat;

	/* A main thread that has left through pthread_exit is a zombie while the others go on. */
	return procfs_stat(pid, 0, &stat) && (!strchr("ZX", stat.state) || stat.threads > 1);
}

bool procfs_is_ending(pid_t pid, pid_t tid)
{
	const uint64_t exiting_flag = 0x4; /* PF_EXITING */
	struct task_stat stat;

	return !procfs_stat(pid, tid, &stat) || (stat.flags & exiting_flag);
}
