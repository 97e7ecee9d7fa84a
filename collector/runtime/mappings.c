#include "config.h"

#include "collector/runtime/mappings.h"

#include <dlfcn.h>
#include <fcntl.h>

#include "collector/runtime/hooks.h"
#include "collector/runtime/kernel.h"
#include "collector/runtime/session.h"
#include "collector/runtime/trace/kinds.h"

/* Moves the whole lines of executable mappings to the front, and any part of a line after them. */
static size_t keep_executable(char *text, size_t *size)
{
	size_t kept = 0, line = 0, blank = 0;

	for (size_t at = 0; at < *size; at++) {
		if (text[at] == ' ' && blank <= line)
			blank = at;
		if (text[at] != '\n')
			continue;
		if (blank + 3 < at && text[blank + 3] == 'x') {
			copy_bytes(text + kept, text + line, at + 1 - line);
			kept += at + 1 - line;
		}
		line = at + 1;
	}
	copy_bytes(text + kept, text + line, *size - line);
	*size = kept + *size - line;
	return kept;
}

static size_t read_executable_lines(long fd, char *text, size_t room)
{
	size_t kept = 0, pending = 0;
	long got;

	while ((got = KERNEL(read, fd, text + kept + pending, room - kept - pending)) > 0) {
		pending += (size_t)got;

		const size_t more = keep_executable(text + kept, &pending);
		kept += more;
		pending -= more;
	}
	return kept;
}

void mappings_report(void)
{
	HELD struct ring *ring = session_hold();
	const long fd = ring && session_samples()
				? KERNEL(open, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC)
				: -1;
	const size_t header = sizeof(struct ring_record);
	struct reservation room;

	if (fd < 0)
		return;
	if (session_reserve(ring, RING_MAPPINGS, RING_MAX_RECORD, &room))
		session_commit(&room, header + read_executable_lines(fd, (char *)(room.record + 1),
								     RING_MAX_RECORD - header));
	KERNEL(close, fd);
}

/* dlopen is left alone: it searches for files on behalf of whoever it would return to. */
EXPORTED int dlclose(void *handle)
{
	mappings_report();

	const int result = REAL(dlclose)(handle);
	trace_objects_unloaded();
	session_report(&(struct news){ .type = RING_UNLOADED });
	return result;
}
