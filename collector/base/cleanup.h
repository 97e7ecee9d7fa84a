/* Locals that release what they own when their scope ends. */
#pragma once

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* AUTO(thing_destroy) struct thing *thing = NULL; needs DEFINE_AUTO beside thing_destroy. */
#define AUTO(destroy) __attribute__((cleanup(destroy##_auto), unused))
#define DEFINE_AUTO(type, destroy) \
	static inline __attribute__((unused)) void destroy##_auto(__typeof__(type) **slot) \
	{ \
		if (*slot) \
			destroy(*slot); \
	}

/* For an embedded value: AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 }; */
#define AUTO_DEINIT(deinit) __attribute__((cleanup(deinit)))
#define AUTO_FREE __attribute__((cleanup(free_auto), unused))
#define AUTO_CLOSE __attribute__((cleanup(close_and_reset), unused))

/* Move ownership out of an automatic pointer or descriptor. */
#define TAKE(pointer) \
	({ \
		__typeof__(pointer) taken_ = (pointer); \
		(pointer) = NULL; \
		taken_; \
	})

static inline int take_fd(int *fd)
{
	const int taken = *fd;

	*fd = -1;
	return taken;
}

static inline void free_auto(void *slot)
{
	free(*(void **)slot);
}

/* Keeps errno, so that a failure can still be reported after its scope has unwound. */
static inline void close_and_reset(int *fd)
{
	const int saved_errno = errno;

	if (*fd >= 0)
		close(take_fd(fd));
	errno = saved_errno;
}
