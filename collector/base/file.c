#include "config.h"

#include "collector/base/file.h"

#include <fcntl.h>
#include <string.h>

#include "collector/base/alloc.h"
#include "collector/base/text.h"

enum {
	READ_STEP = 4096
};

struct error *file_read_fd(int fd, const char *name, size_t limit, struct buffer *contents)
{
	for (size_t total = 0; total <= limit;) {
		const size_t step = MAX(total, READ_STEP);
		const ssize_t got = read(fd, buffer_reserve(contents, step), step);

		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return error_from_errno(errno, "cannot read %s", name);
		if (got == 0)
			return NULL;
		contents->size += (size_t)got;
		total += (size_t)got;
	}
	return error_new("%s is larger than the limit of %zu bytes", name, limit);
}

struct error *file_read(const char *path, size_t limit, struct buffer *contents)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_from_errno(errno, "cannot open %s", path);
	return file_read_fd(fd, path, limit, contents);
}

bool write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		const ssize_t written = write(fd, (const char *)data + done, size - done);

		if (written < 0 && errno != EINTR)
			return false;
		if (written > 0)
			done += (size_t)written;
	}
	return true;
}

char *path_join(const char *directory, const char *name)
{
	if (name[0] == '/' || !directory || strcmp(directory, ".") == 0)
		return xstrdup(name);
	return xasprintf("%s%s%s", directory, text_ends_with(directory, "/") ? "" : "/", name);
}

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *path_directory(const char *path)
{
	const char *slash = strrchr(path, '/');

	if (!slash)
		return xstrdup(".");
	return xstrndup(path, slash == path ? 1 : (size_t)(slash - path));
}
