#include "config.h"

#include "collector/runtime/foreign.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/runtime/kernel.h"
#include "collector/runtime/session.h"

enum {
	MAX_PATH_SIZE = 1024 /* the caller's stack may be small */
};

static enum loadable inspect_file(const char *path)
{
	const long fd =
		KERNEL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0)
		return LOADABLE;

	const enum loadable verdict = loadable_inspect((int)fd);
	KERNEL(close, fd);
	return verdict;
}

enum loadable foreign_inspect(const char *file, bool searches)
{
	if (!searches || strchr(file, '/'))
		return KERNEL(access, file, X_OK) ? LOADABLE : inspect_file(file);

	const char *folder = getenv("PATH");
	char path[MAX_PATH_SIZE];
	for (folder = folder ? folder : "/bin:/usr/bin";; folder++) {
		const size_t length = strcspn(folder, ":");

		if (length + strlen(file) + 2 <= sizeof(path)) {
			stpcpy(stpcpy(mempcpy(path, folder, length), length ? "/" : ""), file);
			if (!KERNEL(access, path, X_OK))
				return inspect_file(path);
		}
		folder += length;
		if (!*folder)
			return LOADABLE;
	}
}

void foreign_report(pid_t pid, const char *file, enum loadable verdict)
{
	if (verdict == LOADABLE)
		return;
	session_report(&(struct news){ .type = RING_UNLOADABLE,
				       .detail = verdict,
				       .pid = pid,
				       .tid = pid,
				       .body = file,
				       .body_size = strlen(file) });
}
