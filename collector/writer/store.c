#include "config.h"

#include "collector/writer/store.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "collector/base/alloc.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/format/chunk.h"

enum {
	MAX_GROUP_SIZE = 64 << 20,
};

#define DEFAULT_STEM "test"

/* For STEM.N.er: the length of STEM, and N. */
static bool split_numbered(const char *name, size_t *ret_stem_length, uint64_t *ret_number)
{
	if (!text_ends_with(name, EXPERIMENT_SUFFIX))
		return false;

	AUTO_FREE char *bare = xstrndup(name, strlen(name) - strlen(EXPERIMENT_SUFFIX));
	const char *dot = strrchr(bare, '.');
	if (!dot || !text_to_unsigned(dot + 1, INT64_MAX, ret_number))
		return false;
	*ret_stem_length = (size_t)(dot - bare);
	return true;
}

/* @stem is a path. */
static uint64_t highest_number(const char *stem)
{
	AUTO_FREE char *directory = path_directory(stem);
	const char *wanted = path_base(stem);
	DIR *listing = opendir(directory);
	uint64_t highest = 0, number;
	size_t length;

	if (!listing)
		return 0;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (split_numbered(entry->d_name, &length, &number) && length == strlen(wanted) &&
		    text_starts_with(entry->d_name, wanted))
			highest = MAX(highest, number);
	closedir(listing);
	return highest;
}

static struct error *claim(const char *path, bool dry_run)
{
	AUTO_FREE char *directory = path_directory(path);
	struct stat status;

	if (dry_run && lstat(path, &status) == 0)
		errno = EEXIST;
	else if (dry_run ? access(directory, W_OK | X_OK) == 0 : mkdir(path, 0777) == 0)
		return NULL;
	return error_from_errno(errno, "cannot create experiment %s", path);
}

/* Another recording may take a number between the listing and mkdir. */
static struct error *claim_next(const char *stem, bool dry_run, char **ret_path)
{
	for (uint64_t number = highest_number(stem) + 1;; number++) {
		AUTO_FREE char *path = xasprintf("%s.%" PRIu64 EXPERIMENT_SUFFIX, stem, number);
		struct error *err = claim(path, dry_run);

		if (!err)
			*ret_path = TAKE(path);
		if (!err || err->errnum != EEXIST)
			return err;
		error_destroy(err);
	}
}

static struct error *check_group_contents(int fd, const char *path, struct buffer *contents)
{
	struct error *err = file_read_fd(fd, path, MAX_GROUP_SIZE, contents);
	const char *text = buffer_string(contents);

	text += text_byte_order_mark(text);
	if (!err && contents->size && !text_starts_with(text, GROUP_FIRST_LINE))
		return error_new("%s is not an experiment group: its first line is not '%s'", path,
				 GROUP_FIRST_LINE);
	return err;
}

static struct error *check_group(const struct store_names *names)
{
	AUTO_FREE char *path = path_join(names->directory, names->group);
	AUTO_FREE char *directory = path_directory(path);
	AUTO_DEINIT(buffer_deinit) struct buffer contents = { 0 };
	AUTO_CLOSE int fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);

	if (fd >= 0)
		return check_group_contents(fd, path, &contents);
	if (errno == ENOENT && access(directory, W_OK | X_OK) == 0)
		return NULL;
	return error_from_errno(errno, "cannot write group %s", path);
}

static char *default_stem(const struct store_names *names)
{
	if (names->stem && !names->group)
		return path_join(names->directory, names->stem);

	const char *group = names->group ? path_base(names->group) : DEFAULT_STEM GROUP_SUFFIX;
	AUTO_FREE char *stem = xstrndup(group, strlen(group) - strlen(GROUP_SUFFIX));

	return path_join(names->directory, stem);
}

struct error *store_create(const struct store_names *names, bool dry_run, char **ret_path,
			   bool *ret_renumbered)
{
	struct error *err = names->group ? check_group(names) : NULL;

	*ret_renumbered = false;
	if (err)
		return err;
	if (!names->experiment) {
		AUTO_FREE char *stem = default_stem(names);
		return claim_next(stem, dry_run, ret_path);
	}

	AUTO_FREE char *path = path_join(names->directory, names->experiment);
	size_t stem_length;
	uint64_t number;
	err = claim(path, dry_run);
	if (!err)
		*ret_path = TAKE(path);
	if (!err || err->errnum != EEXIST)
		return err;
	error_destroy(err);
	if (!split_numbered(path, &stem_length, &number))
		return error_new("experiment %s already exists; remove it or choose another name",
				 path);
	path[stem_length] = '\0';
	*ret_renumbered = true;
	return claim_next(path, dry_run, ret_path);
}

/* Beside its group an experiment is listed by name, so that the two can move together. */
static char *group_entry(const char *group, const char *experiment)
{
	AUTO_FREE char *group_directory = path_directory(group);
	AUTO_FREE char *home = realpath(group_directory, NULL);
	AUTO_FREE char *absolute = realpath(experiment, NULL);
	AUTO_FREE char *parent = path_directory(absolute ? absolute : experiment);
	const char *name = path_base(experiment);

	if (home && text_equal(home, parent))
		return xasprintf("%s%s", strchr("# \t", name[0]) ? "./" : "", name);
	return xstrdup(absolute ? absolute : experiment);
}

struct error *store_join_group(const struct store_names *names, const char *path)
{
	if (!names->group)
		return NULL;

	AUTO_FREE char *group = path_join(names->directory, names->group);
	AUTO_FREE char *entry = group_entry(group, path);
	if (strpbrk(entry, "\r\n"))
		return error_new("a group cannot list %s: its name has a line break", entry);

	AUTO_DEINIT(buffer_deinit) struct buffer contents = { 0 };
	AUTO_CLOSE int fd = open(group, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (fd < 0)
		return error_from_errno(errno, "cannot write group %s", group);
	flock(fd, LOCK_EX);
	struct error *err = check_group_contents(fd, group, &contents);
	if (err)
		return err;

	const char *before = !contents.size				? GROUP_FIRST_LINE "\n"
			     : contents.data[contents.size - 1] == '\n' ? ""
									: "\n";
	AUTO_FREE char *addition = xasprintf("%s%s\n", before, entry);
	if (!write_all(fd, addition, strlen(addition)))
		return error_from_errno(errno, "cannot write group %s", group);
	return NULL;
}

struct error *store_write_notes(const char *path, const char *notes)
{
	AUTO_FREE char *file = path_join(path, EXPERIMENT_NOTES);
	AUTO_CLOSE int fd = open(file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (fd < 0 || !write_all(fd, notes, strlen(notes)))
		return error_from_errno(errno, "cannot write %s", file);
	return NULL;
}

struct error *store_create_with_notes(const struct store_names *names, const char *notes,
				      char **ret_path)
{
	bool is_renumbered;
	struct error *err = store_create(names, false, ret_path, &is_renumbered);

	if (!err && *notes && (err = store_write_notes(*ret_path, notes)))
		store_discard(*ret_path);
	return err;
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int type UNUSED,
			struct FTW *place UNUSED)
{
	remove(path);
	return 0;
}

/* A source that failed to start may have come after one that has archives or descendants. */
void store_discard(const char *path)
{
	enum {
		OPEN_FOLDERS = 8
	};

	nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
