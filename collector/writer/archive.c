#include "config.h"

#include "collector/writer/archive.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/map.h"
#include "collector/base/vector.h"
#include "collector/format/chunk.h"

enum {
	MAX_STEM_LENGTH = 80,
	COPY_STEP = 1 << 20,
};

struct archiver {
	char *directory;
	struct map queued; /* by object index */
	pthread_t thread;
	bool has_thread;

	pthread_mutex_t lock; /* guards the three below */
	pthread_cond_t changed;
	VECTOR(const struct object *) queue;
	bool finishing;

	struct error *failure; /* belongs to the thread while it runs */
};

char *archive_name(const struct object *object)
{
	struct buffer name = { 0 };

	for (const char *c = path_base(object->path); *c && name.size < MAX_STEM_LENGTH; c++)
		if (isalnum((unsigned char)*c) || (name.size && strchr(".+-_", *c)))
			buffer_append_byte(&name, (uint8_t)*c);
	buffer_append_byte(&name, '_');
	for (size_t i = 0; i < object->build_id_size; i++)
		buffer_printf(&name, "%02x", object->build_id[i]);
	if (!object->build_id_size)
		buffer_printf(&name, "%" PRIx64 "-%" PRIx64, object->size, object->mtime);
	return buffer_take_string(&name);
}

static bool copy_contents(const struct object *object, int to)
{
	for (off_t done = 0; (uint64_t)done < object->size;) {
		const ssize_t copied = sendfile(to, object->fd, &done, COPY_STEP);

		if (copied == 0)
			errno = ENODATA; /* the file shrank under us */
		if (copied <= 0 && errno != EINTR)
			return false;
	}
	if (!object_is_intact(object)) {
		errno = ESTALE;
		return false;
	}
	/* An object without a build ID is recognised by its size and this time. */
	const struct timespec times[2] = { { .tv_nsec = UTIME_OMIT },
					   timespec_from_ns(object->mtime) };
	return futimens(to, times) == 0;
}

/* A copy must not show a file to more people than the original does. */
static mode_t mode_for_copy(const struct object *object)
{
	struct stat status;

	return fstat(object->fd, &status) == 0 && (status.st_mode & S_IROTH) ? 0644 : 0600;
}

static struct error *copy_object(const char *directory, const struct object *object)
{
	AUTO_FREE char *name = archive_name(object);
	AUTO_FREE char *path = path_join(directory, name);
	AUTO_FREE char *partial = path_join(directory, ".partial");

	if (mkdir(directory, 0777) && errno != EEXIST)
		return error_from_errno(errno, "cannot create %s", directory);

	AUTO_CLOSE int fd =
		open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode_for_copy(object));
	if (fd >= 0 && copy_contents(object, fd) && rename(partial, path) == 0)
		return NULL;

	struct error *err = error_from_errno(errno, "cannot archive %s", object->path);
	unlink(partial);
	return err;
}

static const struct object *next_object(struct archiver *archiver)
{
	pthread_mutex_lock(&archiver->lock);
	while (!archiver->queue.count && !archiver->finishing)
		pthread_cond_wait(&archiver->changed, &archiver->lock);
	const struct object *object =
		archiver->queue.count ? archiver->queue.items[--archiver->queue.count] : NULL;
	pthread_mutex_unlock(&archiver->lock);
	return object;
}

static void *copy_queued(void *context)
{
	struct archiver *archiver = context;

	for (const struct object *object; (object = next_object(archiver));) {
		struct error *err = copy_object(archiver->directory, object);

		if (archiver->failure)
			error_destroy(err);
		else
			archiver->failure = err;
	}
	return NULL;
}

struct archiver *archiver_create(const char *experiment)
{
	struct archiver *archiver = NEW(struct archiver);

	archiver->directory = path_join(experiment, EXPERIMENT_ARCHIVES);
	pthread_mutex_init(&archiver->lock, NULL);
	pthread_cond_init(&archiver->changed, NULL);
	return archiver;
}

void archiver_add(struct archiver *archiver, const struct object *object)
{
	if (object->type != OBJECT_ELF || map_insert(&archiver->queued, object->index)->value++)
		return;
	pthread_mutex_lock(&archiver->lock);
	vector_push(&archiver->queue, object);
	pthread_cond_signal(&archiver->changed);
	pthread_mutex_unlock(&archiver->lock);
	if (!archiver->has_thread)
		archiver->has_thread =
			!pthread_create(&archiver->thread, NULL, copy_queued, archiver);
}

struct error *archiver_finish(struct archiver *archiver)
{
	pthread_mutex_lock(&archiver->lock);
	archiver->finishing = true;
	pthread_cond_signal(&archiver->changed);
	pthread_mutex_unlock(&archiver->lock);
	if (archiver->has_thread)
		pthread_join(archiver->thread, NULL);
	else
		copy_queued(archiver);

	struct error *failure = archiver->failure;
	pthread_cond_destroy(&archiver->changed);
	pthread_mutex_destroy(&archiver->lock);
	vector_deinit(&archiver->queue);
	map_deinit(&archiver->queued);
	free(archiver->directory);
	free(archiver);
	return failure;
}
