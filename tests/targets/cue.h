/* A target and its test take turns through files in the current folder. */
#pragma once

#include <fcntl.h>
#include <unistd.h>

static inline void cue_give(const char *name)
{
	close(open(name, O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
}

static inline int cue_is_given(const char *name)
{
	return access(name, F_OK) == 0;
}

static inline void cue_await(const char *name)
{
	while (!cue_is_given(name))
		usleep(5000);
}
