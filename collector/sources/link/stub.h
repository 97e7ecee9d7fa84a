/* The few instructions that load the runtime from inside a process. This is x86-64. */
#pragma once

#include "collector/sources/link/exports.h"
#include "collector/sources/process.h"

struct stub {
	/* const char *(void): returns NULL or why it failed, and keeps errno. */
	uint64_t function;
	/* Calls it, leaves the result in rdi, and returns through the signal frame at sp. */
	uint64_t detour;
	uint64_t detour_end; /* the address after that system call */
};

/* Write it into the unused end of a page of code, where it can stay for good. */
MUST_CHECK struct error *stub_plant(struct process *process, struct exports *exports,
				    const char *runtime, uint64_t key, struct stub *ret);
