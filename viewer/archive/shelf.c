#include "config.h"

#include "viewer/archive/shelf.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "collector/base/file.h"
#include "collector/base/text.h"

enum {
	COMPARE_STEP = 1 << 16
};

static bool is_inside_experiment(const char *path)
{
	AUTO_FREE char *above = path_join(path, "..");
	AUTO_FREE char *parent = realpath(above, NULL);
	AUTO(experiment_destroy) struct experiment *founder = NULL;
	AUTO(error_destroy) struct error *err = parent ? experiment_open(parent, &founder) : NULL;

	return founder;
}

/* A descendant uses its founder's archives, unless it has been taken out of the founder. */
static char *choose_path(const struct experiment *experiment)
{
	char *own = path_join(experiment->path, EXPERIMENT_ARCHIVES);

	if (text_equal(own, experiment->archives) ||
	    !(experiment->is_descendant || is_inside_experiment(experiment->path)))
		return own;
	free(own);
	return xstrdup(experiment->archives);
}

static bool is_link(const char *path)
{
	struct stat status;

	return !lstat(path, &status) && S_ISLNK(status.st_mode);
}

struct error *shelf_init(struct shelf *shelf, const struct experiment *experiment, int shared_fd)
{
	*shelf = (struct shelf){ choose_path(experiment), -1, shared_fd };
	if (experiment->is_descendant && is_link(experiment->path))
		return error_new("will not write through the link %s", experiment->path);
	if (is_link(shelf->path))
		return error_new("will not write through the link %s", shelf->path);
	if (mkdir(shelf->path, 0777) && errno != EEXIST)
		return error_from_errno(errno, "cannot create %s", shelf->path);
	shelf->fd = open(shelf->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	return shelf->fd < 0 ? error_from_errno(errno, "cannot open %s", shelf->path) : NULL;
}

void shelf_deinit(struct shelf *shelf)
{
	close_and_reset(&shelf->fd);
	free(TAKE(shelf->path));
}

bool shelf_name_is_valid(const char *name)
{
	return *name && *name != '.' && !strchr(name, '/');
}

static bool folder_holds(int folder, const struct shelf_item *item)
{
	struct stat status;

	if (fstatat(folder, item->name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode) ||
	    (size_t)status.st_size != item->size)
		return false;
	AUTO_CLOSE int fd = openat(folder, item->name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	AUTO_FREE char *block = xmalloc(COMPARE_STEP);

	for (size_t done = 0; done < item->size;) {
		const ssize_t got = read(fd, block, MIN((size_t)COMPARE_STEP, item->size - done));

		if (got <= 0 || memcmp(block, (const char *)item->data + done, (size_t)got) != 0)
			return false;
		done += (size_t)got;
	}
	return true;
}

bool shelf_holds(const struct shelf *shelf, const struct shelf_item *item)
{
	return shelf_name_is_valid(item->name) && folder_holds(shelf->fd, item);
}

static bool write_new(int folder, const char *name, const struct shelf_item *item)
{
	const int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
			      item->is_public ? 0644 : 0600);

	if (fd < 0)
		return false;
	const bool is_written = write_all(fd, item->data, item->size);
	return !close(fd) && is_written;
}

struct error *shelf_put(const struct shelf *shelf, const struct shelf_item *item,
			bool *ret_is_shared)
{
	AUTO_FREE char *partial = xasprintf(".partial-%d", getpid());
	const int shared = shelf->shared_fd;
	struct error *err = NULL;

	if (!shelf_name_is_valid(item->name))
		return error_new("'%s' cannot be the name of a file in %s", item->name,
				 shelf->path);
	unlinkat(shelf->fd, partial, 0);
	*ret_is_shared = shared >= 0 && folder_holds(shared, item) &&
			 !linkat(shared, item->name, shelf->fd, partial, 0);
	if ((!*ret_is_shared && !write_new(shelf->fd, partial, item)) ||
	    renameat(shelf->fd, partial, shelf->fd, item->name))
		err = error_from_errno(errno, "cannot write %s/%s", shelf->path, item->name);
	else if (shared >= 0 && !*ret_is_shared)
		*ret_is_shared = !linkat(shelf->fd, item->name, shared, item->name, 0);
	/* Also after success: a rename between two links to one file leaves both. */
	unlinkat(shelf->fd, partial, 0);
	return err;
}
