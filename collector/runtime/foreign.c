#include "config.h"

#include "collector/runtime/foreign.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/runtime/kernel.h"
#include "collector/runtime/session.h"

enum {
	MAX_PATH_SIZE = 1024 /* the caller's stack may be small */
};

bool foreign_is_open_file(int fd)
{
	unsigned char start[EI_CLASS + 1] = { 0 };

	KERNEL(pread64, fd, start, sizeof(start), 0);
	return !memcmp(start, ELFMAG, SELFMAG) && start[EI_CLASS] == ELFCLASS32;
}

static bool is_foreign_file(const char *path)
{
	const long fd =
		KERNEL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0)
		return false;

	const bool is_foreign = foreign_is_open_file((int)fd);
	KERNEL(close, fd);
	return is_foreign;
}

bool foreign_is_program(const char *file, bool searches)
{
	if (!searches || strchr(file, '/'))
		return !KERNEL(access, file, X_OK) && is_foreign_file(file);

	const char *folder = getenv("PATH");
	char path[MAX_PATH_SIZE];
	for (folder = folder ? folder : "/bin:/usr/bin";; folder++) {
		const size_t length = strcspn(folder, ":");

		if (length + strlen(file) + 2 <= sizeof(path)) {
			stpcpy(stpcpy(mempcpy(path, folder, length), length ? "/" : ""), file);
			if (!KERNEL(access, path, X_OK))
				return is_foreign_file(path);
		}
		folder += length;
		if (!*folder)
			return false;
	}
}

void foreign_report(pid_t pid, const char *file)
{
	session_report(&(struct news){ .type = RING_FOREIGN,
				       .pid = pid,
				       .tid = pid,
				       .body = file,
				       .body_size = strlen(file) });
}
