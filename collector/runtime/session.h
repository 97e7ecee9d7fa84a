/* The runtime's link to an agent. All of it is safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "collector/format/ring.h"

/* Returns NULL, or why it cannot. Any earlier session must have been closed. */
const char *session_open(uint64_t key);
void session_close(void);
/* In the child of a fork. */
void session_forked(void);
/* Of the open session, or 0. */
uint64_t session_key(void);
/* Whether one is open, and its agent wants ticks and the news that go with them. */
bool session_samples(void);
/* False in a child of vfork, which has the memory of its parent and nothing else. */
bool session_is_own_process(void);
pid_t session_pid(void);

/* The ring, or NULL. It stays mapped until session_release, which takes NULL too. */
struct ring *session_hold(void);
void session_release(struct ring **ring);
#define HELD __attribute__((cleanup(session_release)))

/* False once the agent has closed the experiment, or has died. */
bool session_is_wanted(const struct ring *ring);

struct reservation {
	struct ring_lane *lane;
	uint64_t position;
	struct ring_record *record;
};

/* Room for @size bytes, with the calling thread's header filled in. False counts as a loss. */
bool session_reserve(struct ring *ring, enum ring_record_type type, size_t size,
		     struct reservation *ret);
/* @size is at most what was reserved. */
void session_commit(const struct reservation *reservation, size_t size);

/* What differs from the calling thread's header now; the rest is 0. */
struct news {
	enum ring_record_type type;
	uint64_t time, duration;
	pid_t pid, tid, parent;
	uint32_t detail; /* `verdict` or `generation` */
	const void *body;
	size_t body_size;
};

void session_report(const struct news *news);
