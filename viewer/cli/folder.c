#include "config.h"

#include "viewer/cli/folder.h"

#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "collector/base/alloc.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/format/chunk.h"

DEFINE_AUTO(FTS, fts_close)

char *folder_name(const char *path)
{
	size_t length = strlen(path);

	while (length > 1 && path[length - 1] == '/')
		length--;
	return xstrndup(path, length);
}

/* -1 unless it starts as ours do. A damaged version or checksum still counts. */
static int open_data(const char *folder)
{
	AUTO_FREE char *path = path_join(folder, EXPERIMENT_DATA);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	char magic[FILE_MAGIC_SIZE];

	if (pread(fd, magic, sizeof(magic), 0) != sizeof(magic) ||
	    memcmp(magic, FILE_MAGIC, sizeof(magic)) != 0)
		return -1;
	return take_fd(&fd);
}

bool folder_is_experiment(const char *path)
{
	AUTO_CLOSE int fd = open_data(path);

	return fd >= 0;
}

struct error *folder_check(const char *path)
{
	AUTO_CLOSE int fd = open_data(path);
	struct stat status;

	if (lstat(path, &status))
		return error_from_errno(errno, "%s", path);
	if (S_ISLNK(status.st_mode))
		return error_new("%s is a symbolic link, not an experiment", path);
	if (fd < 0 || !text_ends_with(path, EXPERIMENT_SUFFIX))
		return error_new("%s is not a Dwell experiment", path);
	if (flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK)
		return error_new("%s is still being recorded", path);
	return NULL;
}

/* The data file comes last: half a copy is then no experiment, and half a removal still is one. */
static int data_last(const FTSENT **a, const FTSENT **b)
{
	return text_equal((*a)->fts_name, EXPERIMENT_DATA) -
	       text_equal((*b)->fts_name, EXPERIMENT_DATA);
}

static struct error *walk(const char *top,
			  struct error *(*visit)(const FTSENT *entry, const char *inside,
						 const char *context),
			  const char *context)
{
	char *const roots[] = { (char *)top, NULL };
	AUTO(fts_close)
	FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_XDEV | FTS_NOCHDIR, data_last);
	struct error *err = tree ? NULL : error_from_errno(errno, "cannot read %s", top);

	for (const FTSENT *entry; !err && (entry = fts_read(tree));) {
		if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR ||
		    entry->fts_info == FTS_NS)
			return error_from_errno(entry->fts_errno, "cannot read %s",
						entry->fts_path);
		err = visit(entry, entry->fts_path + strlen(top), context);
	}
	return err;
}

static bool copy_file(const FTSENT *entry, const char *path)
{
	const struct stat *status = entry->fts_statp;
	AUTO_CLOSE int from = open(entry->fts_path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	AUTO_CLOSE int to = from < 0 ? -1
				     : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
					    status->st_mode & 0666);
	ssize_t copied = -1;

	while (to >= 0 && (copied = sendfile(to, from, NULL, INT_MAX)) > 0)
		continue;
	/* An archived file without a build ID is recognised by its time. */
	return copied == 0 &&
	       futimens(to, (struct timespec[]){ status->st_atim, status->st_mtim }) == 0 &&
	       close(take_fd(&to)) == 0;
}

static bool copy_link(const FTSENT *entry, const char *path)
{
	char target[PATH_MAX] = "";

	return readlink(entry->fts_path, target, sizeof(target) - 1) > 0 &&
	       symlink(target, path) == 0;
}

static struct error *copy_entry(const FTSENT *entry, const char *inside, const char *to)
{
	AUTO_FREE char *path = xasprintf("%s%s", to, inside);
	bool copied;

	if (entry->fts_level == FTS_ROOTLEVEL || entry->fts_info == FTS_DP)
		return NULL;
	if (entry->fts_info == FTS_D)
		copied = mkdir(path, (entry->fts_statp->st_mode & 0777) | S_IRWXU) == 0;
	else if (entry->fts_info == FTS_F)
		copied = copy_file(entry, path);
	else if (S_ISLNK(entry->fts_statp->st_mode))
		copied = copy_link(entry, path);
	else
		return error_new("cannot copy %s: it is not a regular file", entry->fts_path);
	return copied ? NULL
		      : error_from_errno(errno, "cannot copy %s to %s", entry->fts_path, path);
}

struct error *folder_copy(const char *from, const char *to)
{
	return walk(from, copy_entry, to);
}

static struct error *remove_entry(const FTSENT *entry, const char *inside UNUSED,
				  const char *context UNUSED)
{
	if (entry->fts_info == FTS_D ||
	    (entry->fts_info == FTS_DP ? rmdir : unlink)(entry->fts_path) == 0)
		return NULL;
	return error_from_errno(errno, "cannot remove %s", entry->fts_path);
}

struct error *folder_remove(const char *path)
{
	return walk(path, remove_entry, NULL);
}
