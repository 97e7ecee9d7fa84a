/* Which of the machine's tasks are sampled. The kernel itself leaves out the others. */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include "collector/base/error.h"
#include "collector/base/map.h"

enum scope_kind {
	SCOPE_MACHINE,
	SCOPE_CGROUP,
	SCOPE_UID,
};

/* All zeroes is the machine. */
struct scope {
	enum scope_kind kind;
	int fd; /* the cgroup's folder, or the BPF program that knows the user */
	char *path;
	uid_t uid;
};

/* A @name that is no folder of a cgroup is sought under the mounted hierarchy. */
MUST_CHECK struct error *scope_init_cgroup(struct scope *scope, const char *name);
MUST_CHECK struct error *scope_init_uid(struct scope *scope, uid_t uid);
void scope_deinit(struct scope *scope);

/* Such as "uid 1000". The caller frees it. */
char *scope_describe(const struct scope *scope);
/* True if a new cgroup has taken the path, as when a service restarts. It is the scope from now. */
bool scope_renew(struct scope *scope);

/* Samples keep to the scope. Other records do so only for a cgroup. */
MUST_CHECK struct error *scope_open_event(const struct scope *scope, struct perf_event_attr *attr,
					  uint32_t cpu, int *ret);
/* Add the pid of each of its processes to the keys of @pids. */
void scope_list(const struct scope *scope, struct map *pids);
/* For a process that an event has told of. True also if it is gone. */
bool scope_may_hold(const struct scope *scope, pid_t pid);
