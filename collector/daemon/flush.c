#include "config.h"

#include "collector/daemon/flush.h"

#include <sys/stat.h>

#include "collector/base/file.h"
#include "collector/format/chunk.h"

void flush_deinit(struct flush *flush)
{
	buffer_deinit(&flush->data);
	vector_deinit(&flush->objects);
	error_destroy(flush->failure);
	error_destroy(flush->mishap);
}

static void note(struct flush *flush, struct error *err)
{
	if (flush->mishap)
		error_destroy(err);
	else
		flush->mishap = err;
}

static struct error *copy_once(const struct database *database, const struct object *object,
			       const char *copy)
{
	if (!access(copy, F_OK))
		return NULL;

	struct archiver *archiver = archiver_create(database->own);
	archiver_add(archiver, object);
	return archiver_finish(archiver);
}

static struct error *archive(struct flush *flush, const struct object *object)
{
	const struct database *database = flush->database;
	AUTO_FREE char *name = archive_name(object);
	AUTO_FREE char *copy = xasprintf("%s/" EXPERIMENT_ARCHIVES "/%s", database->own, name);
	AUTO_FREE char *folder =
		xasprintf("%s/%s/" EXPERIMENT_ARCHIVES, database->path, flush->epoch);
	AUTO_FREE char *path = path_join(folder, name);

	if (!access(path, F_OK))
		return NULL;
	if (flush->archived + object->size > flush->max_size / 2)
		return error_new("%s is not archived: an epoch's copies may take only half of "
				 "--max-size",
				 object->path);

	struct error *err = copy_once(database, object, copy);
	if (err)
		return err;
	if ((mkdir(folder, S_IRWXU) && errno != EEXIST) || link(copy, path))
		return error_from_errno(errno, "cannot archive %s", object->path);
	flush->archived += object->size;
	return NULL;
}

/* Removes the copies that no epoch has a link to, and returns the size of the others. */
static uint64_t sweep_copies(const struct database *database)
{
	AUTO_FREE char *folder = path_join(database->own, EXPERIMENT_ARCHIVES);
	AUTO_DEINIT(name_list_deinit) name_list names = { 0 };
	uint64_t bytes = 0;

	name_list_read(&names, folder);
	vector_for_each (name, &names) {
		AUTO_FREE char *path = path_join(folder, *name);
		struct stat status;

		if (!lstat(path, &status) && (status.st_nlink > 1 || unlink(path)))
			bytes += (uint64_t)status.st_blocks * S_BLKSIZE;
	}
	return bytes;
}

/* Without its copies. Its two folders and its mark take a block each. */
static uint64_t size_of(const struct database *database, const char *epoch)
{
	AUTO_FREE char *path = xasprintf("%s/%s/" EXPERIMENT_DATA, database->path, epoch);
	struct stat status;

	return lstat(path, &status) ? 0 : (uint64_t)status.st_blocks * S_BLKSIZE + (3 << 12);
}

/* The open epoch stays, whatever its size. */
static void retain(struct flush *flush)
{
	const struct database *database = flush->database;
	AUTO_DEINIT(name_list_deinit) name_list epochs = { 0 };
	uint64_t data = 0, copies = sweep_copies(database);

	database_list_own(database, &epochs);
	flush->usage.epochs = epochs.count;
	vector_for_each (epoch, &epochs)
		data += size_of(database, *epoch);
	vector_for_each (epoch, &epochs) {
		if (data + copies <= flush->max_size)
			break;
		if (!strcmp(*epoch, flush->epoch))
			continue;

		const uint64_t size = size_of(database, *epoch);
		struct error *err = database_remove(database, *epoch);
		if (err) {
			note(flush, err);
			break;
		}
		flush->usage.epochs--;
		data -= MIN(data, size);
		copies = sweep_copies(database);
	}
	flush->usage.bytes = data + copies;
}

void flush_run(struct flush *flush)
{
	flush->failure = database_write(flush->database, flush->epoch, &flush->data);
	for (size_t i = 0; !flush->failure && i < flush->objects.count; i++)
		note(flush, archive(flush, flush->objects.items[i]));
	retain(flush);
}
