/* The experiments of one GDB: those that are open, and the last one of each inferior. */
#pragma once

#include "collector/base/vector.h"
#include "gdbext/session.h"

struct sessions {
	VECTOR(struct session *) list; /* oldest first */
};

/* Takes over @session, and destroys the closed ones of its inferior. */
void sessions_add(struct sessions *sessions, struct session *session);
/* Hear what the agents have said, and close the experiments whose processes GDB no longer holds. */
void sessions_check(struct sessions *sessions, struct reply *reply);

/* The open experiment that records @pid, or NULL. */
struct session *sessions_find(struct sessions *sessions, pid_t pid, struct reply *reply);
/* The newest of @inferior, or else of all; NULL if there is none. */
struct session *sessions_latest(const struct sessions *sessions, int inferior);
bool sessions_any_open(const struct sessions *sessions);
