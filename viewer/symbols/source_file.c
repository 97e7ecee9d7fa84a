#include "config.h"

#include "viewer/symbols/source_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"

enum {
	MAX_SOURCE_SIZE = 256 << 20
};

/* From libiberty, whose md5.h not every distribution installs. */
void *md5_buffer(const char *data, size_t size, void *digest);

struct md5 {
	_Alignas(uint32_t) uint8_t bytes[MD5_SIZE];
};

static struct md5 md5_of(const char *data, size_t size)
{
	struct md5 md5;

	md5_buffer(data, size, md5.bytes);
	return md5;
}

char *source_archive_name(const struct source_query *query, enum source_state state)
{
	const struct load_object *object = query->object;
	AUTO_FREE char *tidy = source_path_tidy(query->path);
	const struct md5 md5 = md5_of(tidy, strlen(tidy));
	struct buffer name = { 0 };

	buffer_printf(&name, "%s-",
		      *object->build_id ? object->build_id : path_base(object->archive));
	for (size_t i = 0; i < MD5_SIZE; i++)
		buffer_printf(&name, "%02x", md5.bytes[i]);
	buffer_append_string(&name, state == SOURCE_NEWER ? ".newer.src" : ".src");
	return buffer_take_string(&name);
}

void source_file_deinit(struct source_file *file)
{
	buffer_deinit(&file->text);
	free(file->found_at);
	free(file->warning);
	*file = (struct source_file){ 0 };
}

static struct error *read_source(const struct source_query *query, const char *path,
				 bool is_archived, struct source_file *file)
{
	struct stat status;

	/* The path comes from a file, and merely opening a device can have effects. */
	if ((is_archived ? lstat : stat)(path, &status))
		return error_from_errno(errno, "cannot open %s", path);
	if (!S_ISREG(status.st_mode))
		return error_new("%s is not a regular file", path);
	/* Files of /proc claim to be empty, and reading one may block or consume it. */
	struct error *err = status.st_size ? file_read(path, MAX_SOURCE_SIZE, &file->text) : NULL;
	if (err)
		return err;

	const uint64_t mtime = status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
	file->found_at = xstrdup(path);
	file->is_archived = is_archived;
	file->is_public = status.st_mode & S_IROTH;
	if (query->md5) {
		const struct md5 md5 = md5_of(buffer_string(&file->text), file->text.size);

		file->state = memcmp(md5.bytes, query->md5, MD5_SIZE) != 0 ? SOURCE_DIFFERENT
									   : SOURCE_VERIFIED;
	} else if (is_archived) {
		/* A copy's time changes whenever the experiment is copied, so its name tells. */
		file->state = text_ends_with(path, ".newer.src") ? SOURCE_NEWER : SOURCE_OLDER;
	} else {
		file->state = mtime > query->object->mtime ? SOURCE_NEWER : SOURCE_OLDER;
	}
	return NULL;
}

static void explain_state(const struct source_query *query, struct source_file *file)
{
	const char *name = file->is_archived ? query->path : file->found_at;

	if (file->state == SOURCE_DIFFERENT)
		file->warning = xasprintf("%s has changed since %s was built: its checksum differs",
					  name, query->object->path);
	else if (file->state == SOURCE_NEWER)
		file->warning =
			xasprintf("%s is newer than %s, and may have changed since the build", name,
				  query->object->path);
}

/* A build that hides its folder has relative paths. The program often ran where they lead. */
static char *original_path(const struct source_query *query)
{
	const char *folder = query->experiment->run.directory;

	return path_join(*folder ? folder : NULL, query->path);
}

struct error *source_file_open_original(const struct source_query *query, struct source_file *ret)
{
	AUTO_FREE char *path = original_path(query);

	*ret = (struct source_file){ 0 };
	struct error *err = read_source(query, path, false, ret);
	if (err)
		source_file_deinit(ret);
	else
		explain_state(query, ret);
	return err;
}

struct search {
	const struct source_query *query;
	struct source_file best;
	struct error *failure; /* the first that was more than a missing file */
};

/* Frees @path. */
static void try_path(struct search *search, char *path, bool is_archived)
{
	AUTO_FREE char *owned = path;
	AUTO_DEINIT(source_file_deinit) struct source_file file = { 0 };

	if (search->best.found_at && search->best.state <= SOURCE_OLDER)
		return;
	AUTO(error_destroy)
	struct error *err = read_source(search->query, path, is_archived, &file);
	if (err && !search->failure && err->errnum != ENOENT && err->errnum != ENOTDIR) {
		search->failure = TAKE(err);
	} else if (!err && (!search->best.found_at || file.state < search->best.state)) {
		source_file_deinit(&search->best);
		search->best = file;
		file = (struct source_file){ 0 };
	}
}

static void try_archive(struct search *search, enum source_state state)
{
	AUTO_FREE char *name = source_archive_name(search->query, state);

	try_path(search, path_join(search->query->experiment->archives, name), true);
}

static void try_places(struct search *search, const struct source_places *places)
{
	AUTO_FREE char *path = source_path_tidy(search->query->path);

	vector_for_each (map, &places->maps) {
		AUTO_FREE char *from = source_path_tidy(map->from);

		if (text_starts_with(path, from) && path[strlen(from)] == '/')
			try_path(search, path_join(map->to, path + strlen(from) + 1), false);
		else if (!*from && *path != '/')
			try_path(search, path_join(map->to, path), false);
	}
	for (const char *tail = path; tail; tail = strchr(tail, '/')) {
		tail += *tail == '/';
		vector_for_each (folder, &places->folders)
			try_path(search, path_join(*folder, tail), false);
	}
}

/* The reader may well have the newer file open in an editor. */
static void compare_with_original(const struct source_query *query, struct source_file *copy)
{
	AUTO_DEINIT(source_file_deinit) struct source_file now;
	AUTO(error_destroy) struct error *err = source_file_open_original(query, &now);

	if (!err &&
	    (now.text.size != copy->text.size ||
	     memcmp(buffer_string(&now.text), buffer_string(&copy->text), now.text.size) != 0))
		copy->warning =
			xasprintf("%s has changed since it was archived; the archived copy is used",
				  query->path);
}

struct error *source_file_open(const struct source_query *query, const struct source_places *places,
			       struct source_file *ret)
{
	struct search search = { .query = query };

	try_archive(&search, SOURCE_OLDER);
	try_archive(&search, SOURCE_NEWER);
	try_path(&search, original_path(query), false);
	if (places)
		try_places(&search, places);
	*ret = search.best;
	if (!ret->found_at)
		return search.failure ? search.failure
				      : error_from_errno(ENOENT, "cannot open %s", query->path);
	error_destroy(search.failure);
	explain_state(query, ret);
	if (ret->is_archived && !ret->warning)
		compare_with_original(query, ret);
	return NULL;
}
