/* What /proc says about a process. Any of it may be gone or forbidden at any moment. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "collector/base/buffer.h"
#include "collector/base/vector.h"

enum {
	TASK_NAME_SIZE = 16,
};

typedef VECTOR(pid_t) pid_list;

struct task_stat {
	char name[TASK_NAME_SIZE];
	char state; /* R, S, D, T, t, Z... */
	pid_t parent;
	uint64_t flags; /* the kernel's PF_ bits */
	uint64_t minor_faults, major_faults;
	uint64_t reaped_minor_faults, reaped_major_faults; /* of the children that it waited for */
	uint64_t user_time, system_time; /* nanoseconds, in steps of the clock tick */
	uint64_t threads;
	uint64_t heap_start;  /* 0 if it may not be known */
	uint64_t start_ticks; /* with the pid, tells a process from any other */
};

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

struct task_signals {
	uint64_t pending; /* for the thread or its process */
	uint64_t blocked, ignored, caught;
};

/* In all of these, @tid 0 means the process as a whole. */
int procfs_open(pid_t pid, pid_t tid, const char *name);
/* Replaces @contents. */
bool procfs_read(pid_t pid, pid_t tid, const char *name, struct buffer *contents);
/*
 * Read the start of a file that is read often, as a string; -1 with errno set. *@fd, -1 at first,
 * keeps it open while descriptors are plentiful.
 */
ssize_t procfs_reread(int *fd, pid_t pid, pid_t tid, const char *name, char *out, size_t size);
bool procfs_stat(pid_t pid, pid_t tid, struct task_stat *ret);
bool procfs_signals(pid_t pid, pid_t tid, struct task_signals *ret);
/* An entry of the auxiliary vector, such as AT_ENTRY, or 0. */
uint64_t procfs_auxiliary(pid_t pid, uint64_t type);
/* The target of a link such as "exe", or NULL. The caller frees it. */
char *procfs_link(pid_t pid, const char *name);
/* A descriptor whose link @matches, or -1. False if the descriptors cannot be listed. */
bool procfs_find_descriptor(pid_t pid, bool (*matches)(const char *target), int *ret);
/* These replace @list. */
bool procfs_threads(pid_t pid, pid_list *list);
void procfs_children(pid_t pid, pid_list *list);

/* The number on the line "@key: number" of a file such as status or io. */
bool procfs_value(const char *contents, const char *key, uint64_t *ret);
/* The same from the status file; 0 if it cannot be read. */
uint64_t procfs_status_value(pid_t pid, const char *key);
/* Whether any of its threads still runs code. */
bool procfs_is_alive(pid_t pid);
/* Whether the thread has gone, or has begun to exit. */
bool procfs_is_ending(pid_t pid, pid_t tid);
