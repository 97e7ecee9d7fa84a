#include "config.h"

#include "viewer/tui/watch.h"

#include <linux/magic.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "collector/base/cleanup.h"
#include "collector/base/macros.h"

void watch_init(struct watch *watch)
{
	*watch = (struct watch){ .fd = -1 };
}

void watch_deinit(struct watch *watch)
{
	close_and_reset(&watch->fd);
}

/* The agent may then be on another machine. */
static bool is_remote(const char *folder)
{
	struct statfs system;

	return statfs(folder, &system) == 0 && system.f_type == NFS_SUPER_MAGIC;
}

void watch_add(struct watch *watch, const char *folder)
{
	if (watch->fd < 0)
		watch->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);

	const int number = inotify_add_watch(watch->fd, folder,
					     IN_MODIFY | IN_CREATE | IN_CLOSE_WRITE | IN_MOVED_TO);
	watch->is_blind |= number < 0 || is_remote(folder);
	/* It may have changed since it was read. */
	if (number > watch->newest) {
		watch->newest = number;
		watch->looks_due = MAX(watch->looks_due, 1);
	}
}

bool watch_has_news(struct watch *watch)
{
	char events[4096];
	struct inotify_event event;

	for (ssize_t size; (size = read(watch->fd, events, sizeof(events))) > 0;) {
		for (size_t at = 0; at < (size_t)size; at += sizeof(event) + event.len) {
			memcpy(&event, events + at, sizeof(event));
			/* A killed agent's lock outlasts the event of its file's closing. A new
			 * descendant's folder is there before its data. */
			const bool is_early = event.mask & (IN_CLOSE_WRITE | IN_CREATE);

			watch->looks_due = MAX(watch->looks_due, is_early ? 2 : 1);
		}
	}
	return watch->looks_due || watch->is_blind;
}

void watch_acknowledge(struct watch *watch)
{
	if (watch_has_news(watch) && watch->looks_due)
		watch->looks_due--;
}
