#include "config.h"

#include "collector/count/dumps.h"

#include <dirent.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include "collector/base/file.h"
#include "collector/base/text.h"

/* A process. Each program that it runs is an experiment. */
struct member {
	pid_t pid;
	char *lineage; /* of its current program */
	unsigned forks;
	size_t last_dump;
	struct callgrind profile;
	struct member *parent;
};

struct family {
	const struct dumps *dumps;
	const struct conversion *founder;
	struct member *first;
	struct map members;
	struct reply *notices;
};

struct error *dumps_init(struct dumps *dumps, const char *parent)
{
	AUTO_FREE char *pattern = xasprintf("%s/callgrind.XXXXXX", parent);

	*dumps = (struct dumps){ .watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC) };
	if (dumps->watch < 0)
		return error_from_errno(errno, "cannot watch for callgrind's files");
	if (!mkdtemp(pattern) || !(dumps->directory = realpath(pattern, NULL)) ||
	    inotify_add_watch(dumps->watch, dumps->directory, IN_CLOSE_WRITE) < 0)
		return error_from_errno(errno, "cannot keep callgrind's files in %s", parent);
	return NULL;
}

void dumps_deinit(struct dumps *dumps)
{
	close_and_reset(&dumps->watch);
	vector_deinit(&dumps->writers);
	free(dumps->directory);
}

static char *dump_path(const struct dumps *dumps, size_t index, pid_t pid)
{
	return xasprintf("%s/dump.%zu.%d", dumps->directory, index, pid);
}

/* After an exec, callgrind would use the same names again. */
static void put_aside(struct dumps *dumps, const char *name)
{
	const pid_t pid = (pid_t)strtol(name + strlen(DUMP_STEM "."), NULL, 10);
	AUTO_FREE char *from = path_join(dumps->directory, name);
	AUTO_FREE char *to = dump_path(dumps, dumps->writers.count, pid);
	struct stat status;

	if (!stat(from, &status) && status.st_size && !rename(from, to))
		vector_push(&dumps->writers, pid);
}

void dumps_take(struct dumps *dumps)
{
	_Alignas(struct inotify_event) char events[4096];

	for (ssize_t size; (size = read(dumps->watch, events, sizeof(events))) > 0;) {
		for (const char *at = events; at < events + size;) {
			const struct inotify_event *event = (const void *)at;

			dumps->has_lost |= (event->mask & IN_Q_OVERFLOW) != 0;
			if (event->len && text_starts_with(event->name, DUMP_STEM "."))
				put_aside(dumps, event->name);
			at += sizeof(*event) + event->len;
		}
	}
}

void dumps_remove(const struct dumps *dumps)
{
	DIR *folder = dumps->directory ? opendir(dumps->directory) : NULL;

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));)
		unlinkat(dirfd(folder), entry->d_name, 0);
	closedir(folder);
	rmdir(dumps->directory);
}

static void name_child(struct family *family, struct member *member)
{
	AUTO_DEINIT(valgrind_log_deinit) struct valgrind_log log = { 0 };

	valgrind_log_read(family->dumps->directory, member->pid, &log);
	struct member *parent = map_get(&family->members, (uint64_t)log.parent);
	member->parent = parent && parent->lineage ? parent : family->first;
	member->lineage = xasprintf("%s_f%u", member->parent->lineage, ++member->parent->forks);
}

static struct error *write_program(struct family *family, struct member *member, bool is_last)
{
	AUTO_DEINIT(valgrind_log_deinit) struct valgrind_log log = { 0 };
	struct conversion conversion = *family->founder;
	AUTO_FREE char *folder = xasprintf("%s/%s.er", conversion.directory, member->lineage);

	/* An exec starts the log afresh, and that of a child lacks what it inherited. */
	if (is_last && member->parent && !strstr(member->lineage, "_x"))
		valgrind_log_read(family->dumps->directory, family->first->pid, &log);
	if (is_last && log.objects.count && *family->first->lineage)
		valgrind_log_deinit(&log);
	if (is_last)
		valgrind_log_read(family->dumps->directory, member->pid, &log);
	conversion.profile = &member->profile;
	conversion.log = &log;
	if (member != family->first || !is_last)
		conversion.status = NULL;
	if (*member->lineage) {
		if (mkdir(folder, 0777))
			return error_from_errno(errno, "cannot create %s", folder);
		conversion.directory = folder;
		conversion.lineage = member->lineage;
		conversion.executable = NULL;
		conversion.arguments = NULL;
	}

	struct error *err = convert_callgrind(&conversion);
	callgrind_deinit(&member->profile);
	return err;
}

static struct error *read_dump(const char *path, struct callgrind *profile)
{
	FILE *stream = fopen(path, "re");

	if (!stream)
		return error_from_errno(errno, "cannot open %s", path);
	struct error *err = callgrind_read(stream, path, profile);
	fclose(stream);
	return err;
}

/* Parts are numbered from 1 again after an exec. A failed exec leaves only one more part. */
static bool opens_program(const char *path)
{
	AUTO_FREE char *line = NULL;
	FILE *stream = fopen(path, "re");
	size_t size = 0;
	bool is_found = false;

	while (stream && !is_found && getline(&line, &size, stream) > 0)
		is_found = text_starts_with(line, "part: ");
	if (stream)
		fclose(stream);
	return is_found && text_equal(line, "part: 1\n");
}

static struct error *take_dump(struct family *family, struct member *member, size_t index)
{
	AUTO_FREE char *path = dump_path(family->dumps, index, member->pid);
	struct error *err = NULL;

	if (!member->lineage)
		name_child(family, member);
	if (member->profile.events.count && opens_program(path)) {
		AUTO_FREE char *next = xasprintf("%s_x1", member->lineage);

		err = write_program(family, member, false);
		string_replace(&member->lineage, next);
		member->forks = 0;
	}
	if (err)
		return err;

	AUTO(error_destroy) struct error *damage = read_dump(path, &member->profile);
	if (damage) {
		reply_warn(family->notices, "%s", damage->message);
		member->profile.is_incomplete = true;
	}
	return index == member->last_dump && member->profile.events.count
		       ? write_program(family, member, true)
		       : NULL;
}

struct error *dumps_convert(const struct dumps *dumps, pid_t pid, const struct conversion *founder,
			    bool has_descendants, struct reply *notices)
{
	struct family family = { .dumps = dumps, .founder = founder, .notices = notices };
	struct error *err = NULL;

	for (size_t i = 0; i < dumps->writers.count; i++) {
		struct map_entry *entry =
			map_insert(&family.members, (uint64_t)dumps->writers.items[i]);
		struct member *member = entry->pointer ? entry->pointer : NEW(struct member);

		entry->pointer = member;
		member->pid = dumps->writers.items[i];
		member->last_dump = i;
	}
	family.first = map_get(&family.members, (uint64_t)pid);
	if (family.first)
		family.first->lineage = xstrdup("");
	else
		err = error_new("callgrind wrote no counts: it failed, or was ended by SIGKILL");
	if (dumps->has_lost)
		reply_warn(notices, "some of callgrind's files were missed: counts are too low");
	for (size_t i = 0; family.first && !err && i < dumps->writers.count; i++) {
		struct member *member = map_get(&family.members, (uint64_t)dumps->writers.items[i]);

		if (has_descendants || member == family.first)
			err = take_dump(&family, member, i);
	}
	map_for_each (entry, &family.members) {
		struct member *member = entry->pointer;

		callgrind_deinit(&member->profile);
		free(member->lineage);
		free(member);
	}
	map_deinit(&family.members);
	return err;
}
