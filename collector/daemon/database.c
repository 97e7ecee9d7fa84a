#include "config.h"

#include "collector/daemon/database.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/format/chunk.h"
#include "collector/writer/store.h"

/* In an epoch: the database's id and the epoch's name. Retention removes no epoch without it. */
#define MARK "expendable"
/* In the daemon's folder. */
#define LOCK "lock"
#define SOCKET "socket"
#define NEW_EPOCH "new"
#define OLD_EPOCH "old"

enum {
	STAMP_SIZE = sizeof("YYYYMMDDHHMM"),
	MAX_MARK_SIZE = 512,
	/* One that was just killed holds its lock until the kernel has cleared it away. */
	LOCK_TRIES = 50,
	LOCK_PAUSE_US = 10000,
};

void name_list_deinit(name_list *names)
{
	vector_for_each (name, names)
		free(*name);
	vector_deinit(names);
}

void name_list_read(name_list *names, const char *folder)
{
	DIR *entries = opendir(folder);

	if (!entries)
		return;
	for (const struct dirent *entry; (entry = readdir(entries));)
		if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
			vector_push(names, xstrdup(entry->d_name));
	closedir(entries);
}

bool database_exists(const char *path)
{
	AUTO_FREE char *own = path_join(path, DATABASE_OWN);

	return !access(own, F_OK);
}

/* It tells what every user was doing. A folder that serves other ends is not ours to close. */
static struct error *make_private(const char *path)
{
	AUTO_DEINIT(name_list_deinit) name_list names = { 0 };
	struct stat status;

	if ((mkdir(path, S_IRWXU) && errno != EEXIST) || stat(path, &status))
		return error_from_errno(errno, "cannot create the database %s", path);
	if (!S_ISDIR(status.st_mode))
		return error_new("%s is not a folder", path);
	if (status.st_uid != geteuid())
		return error_new("%s belongs to uid %u, and a database must be the daemon's own",
				 path, status.st_uid);
	if (!(status.st_mode & (S_IRWXG | S_IRWXO)))
		return NULL;
	name_list_read(&names, path);
	if (names.count && !database_exists(path))
		return error_new("%s holds other files and is open to other users: name a new "
				 "folder, or chmod it to 700",
				 path);
	return chmod(path, S_IRWXU) ? error_from_errno(errno, "cannot make %s private", path)
				    : NULL;
}

static struct error *take_lock(struct database *database)
{
	AUTO_FREE char *path = path_join(database->own, LOCK);

	database->lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
	if (database->lock < 0)
		return error_from_errno(errno, "cannot open %s", path);
	for (int tries = 1; flock(database->lock, LOCK_EX | LOCK_NB); tries++) {
		if (errno != EWOULDBLOCK)
			return error_from_errno(errno, "cannot lock %s", path);
		if (tries == LOCK_TRIES)
			return error_new("another daemon is recording into %s", database->path);
		usleep(LOCK_PAUSE_US);
	}
	return NULL;
}

/* It is what the lock file holds. */
static struct error *read_id(struct database *database)
{
	AUTO_DEINIT(buffer_deinit) struct buffer id = { 0 };
	struct error *err =
		file_read_fd(database->lock, "the database's lock", MAX_MARK_SIZE / 2, &id);

	if (!err && !id.size) {
		buffer_printf(&id, "%" PRIx64 "-%x\n", clock_read(CLOCK_REALTIME), getpid());
		if (!write_all(database->lock, id.data, id.size) || fsync(database->lock))
			err = error_from_errno(errno, "cannot write in %s", database->own);
	}
	database->id = buffer_take_string(&id);
	return err;
}

static void discard(const struct database *database, const char *name)
{
	AUTO_FREE char *path = path_join(database->own, name);

	store_discard(path);
}

struct error *database_open(struct database *database, const char *path)
{
	*database = (struct database){ .lock = -1, .data = { -1, -1 } };

	struct error *err = make_private(path);
	if (err)
		return err;
	if (!(database->path = realpath(path, NULL)))
		return error_from_errno(errno, "cannot open the database %s", path);
	database->own = path_join(database->path, DATABASE_OWN);
	if ((err = make_private(database->own)) || (err = take_lock(database)))
		return err;
	discard(database, OLD_EPOCH);
	discard(database, EXPERIMENT_ARCHIVES "/.partial");
	return read_id(database);
}

void database_deinit(struct database *database)
{
	if (!database->path)
		return;
	if (database->id && !database_is_gone(database))
		discard(database, SOCKET);
	close_and_reset(&database->data[0]);
	close_and_reset(&database->data[1]);
	close_and_reset(&database->lock);
	free(TAKE(database->path));
	free(database->own);
	free(database->id);
}

bool database_is_gone(const struct database *database)
{
	AUTO_FREE char *path = path_join(database->own, LOCK);
	struct stat held, named;

	if (stat(path, &named))
		return errno == ENOENT || errno == ENOTDIR;
	return !fstat(database->lock, &held) &&
	       (held.st_ino != named.st_ino || held.st_dev != named.st_dev);
}

/* Through a descriptor of its folder, since the path of a socket must be short. */
static struct sockaddr_un address_in(int folder)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/" SOCKET, folder);
	return address;
}

struct error *database_listen(const struct database *database, int *ret)
{
	AUTO_CLOSE int folder = open(database->own, O_PATH | O_DIRECTORY | O_CLOEXEC);
	AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	const struct sockaddr_un address = address_in(folder);

	discard(database, SOCKET);
	if (folder < 0 || fd < 0 || bind(fd, (const void *)&address, sizeof(address)) ||
	    listen(fd, SOMAXCONN))
		return error_from_errno(errno, "cannot make a socket in %s", database->own);
	*ret = take_fd(&fd);
	return NULL;
}

struct error *database_connect(const char *path, int *ret)
{
	AUTO_FREE char *own = path_join(path, DATABASE_OWN);
	AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	AUTO_CLOSE int folder = open(own, O_PATH | O_DIRECTORY | O_CLOEXEC);
	const struct sockaddr_un address = address_in(folder);

	if (folder >= 0 && fd >= 0 && !connect(fd, (const void *)&address, sizeof(address))) {
		*ret = take_fd(&fd);
		return NULL;
	}
	if (errno == ENOENT || errno == ECONNREFUSED)
		return error_new("no daemon is recording into %s", path);
	return error_from_errno(errno, "cannot reach the daemon of %s", path);
}

/* Further epochs of one minute are numbered from 2, above those that are there. */
char *database_name_epoch(const struct database *database, time_t start)
{
	AUTO_DEINIT(name_list_deinit) name_list names = { 0 };
	char stamp[STAMP_SIZE] = "";
	uint64_t last = 0;
	struct tm parts;

	strftime(stamp, sizeof(stamp), "%Y%m%d%H%M", gmtime_r(&start, &parts));
	name_list_read(&names, database->path);
	vector_for_each (name, &names) {
		if (!text_starts_with(*name, stamp))
			continue;
		const char *rest = *name + strlen(stamp);
		const uint32_t number = *rest == '-' ? (uint32_t)strtoul(rest + 1, NULL, 10) : 1;
		last = MAX(last, MAX(number, 1U));
	}
	return last ? xasprintf("%s-%" PRIu64 EXPERIMENT_SUFFIX, stamp, last + 1)
		    : xasprintf("%s" EXPERIMENT_SUFFIX, stamp);
}

/* Returns its descriptor, or -1 with errno. */
static int write_file(const char *folder, const char *name, const void *data, size_t size)
{
	AUTO_FREE char *path = path_join(folder, name);
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);

	return fd >= 0 && write_all(fd, data, size) && !fdatasync(fd) ? take_fd(&fd) : -1;
}

static char *mark_of(const struct database *database, const char *epoch)
{
	return xasprintf("%s%s\n", database->id, epoch);
}

static bool move_in(const struct database *database, const char *staged, const char *epoch)
{
	AUTO_FREE char *path = path_join(database->path, epoch);
	AUTO_FREE char *from = path_join(staged, EXPERIMENT_DATA);
	AUTO_FREE char *to = path_join(path, EXPERIMENT_DATA);
	AUTO_FREE char *mark = mark_of(database, epoch);

	if (!access(path, F_OK))
		return !rename(from, to);

	AUTO_CLOSE int fd = write_file(staged, MARK, mark, strlen(mark));
	return fd >= 0 && !rename(staged, path);
}

struct error *database_write(struct database *database, const char *epoch,
			     const struct buffer *data)
{
	AUTO_FREE char *staged = path_join(database->own, NEW_EPOCH);
	AUTO_CLOSE int fd = -1;
	struct error *err = NULL;

	store_discard(staged);
	if (mkdir(staged, S_IRWXU) ||
	    (fd = write_file(staged, EXPERIMENT_DATA, data->data, data->size)) < 0 ||
	    flock(fd, LOCK_EX) || !move_in(database, staged, epoch)) {
		err = error_from_errno(errno, "cannot write %s/%s", database->path, epoch);
	} else {
		close_and_reset(&database->data[1]);
		database->data[1] = database->data[0];
		database->data[0] = take_fd(&fd);
	}
	store_discard(staged);
	return err;
}

static bool is_own(const struct database *database, const char *name)
{
	AUTO_FREE char *folder = path_join(database->path, name);
	AUTO_FREE char *path = path_join(folder, MARK);
	AUTO_FREE char *mark = mark_of(database, name);
	AUTO_DEINIT(buffer_deinit) struct buffer found = { 0 };
	struct stat status;

	if (!text_ends_with(name, EXPERIMENT_SUFFIX) || lstat(folder, &status) ||
	    !S_ISDIR(status.st_mode) || lstat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	error_destroy(file_read(path, MAX_MARK_SIZE, &found));
	return text_equal(buffer_string(&found), mark);
}

static int compare_epochs(const void *left, const void *right)
{
	const char *a = *(char *const *)left, *b = *(char *const *)right;

	return strncmp(a, b, STAMP_SIZE - 1) ?: COMPARE(strlen(a), strlen(b)) ?: strcmp(a, b);
}

void database_list_own(const struct database *database, name_list *epochs)
{
	AUTO_DEINIT(name_list_deinit) name_list names = { 0 };

	name_list_read(&names, database->path);
	vector_for_each (name, &names)
		if (is_own(database, *name))
			vector_push(epochs, TAKE(*name));
	vector_sort(epochs, compare_epochs);
}

/* Out of sight first, so that no reader finds half of it. */
struct error *database_remove(const struct database *database, const char *epoch)
{
	AUTO_FREE char *path = path_join(database->path, epoch);
	AUTO_FREE char *hidden = path_join(database->own, OLD_EPOCH);

	if (rename(path, hidden))
		return error_from_errno(errno, "cannot remove %s", path);
	store_discard(hidden);
	return NULL;
}
