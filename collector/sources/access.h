/* Reading a process without stopping it. Under Yama only a debugger may, and then does it for us.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct process;

struct access_proxy {
	/* A descriptor of /proc/@pid/mem for reading and writing, or -1. */
	int (*open_memory)(pid_t pid);
	/* The start of /proc/@pid/task/@tid/syscall: its length, or -1. */
	ssize_t (*read_syscall)(pid_t pid, pid_t tid, char *out, size_t size);
};

/* The process's /proc/PID/mem, which it keeps; -1 if that is forbidden. */
int access_memory(struct process *process);
/* Fits unwind_input.read_memory, with the process as context. */
size_t access_read_memory(void *process, uint64_t address, void *out, size_t size);
