/* How the runtime and the agent agree on the file that ThreadSanitizer's reports go to. */
#pragma once

#include <stdint.h>

/*
 * The token of the trace area and the `key` follow, as 8 and 16 hexadecimal digits; then a dot and
 * the pid. ThreadSanitizer ends a program whose file it cannot create, so this is in no folder that
 * we or the user might remove.
 */
#define RACE_LOG_FOLDER "/dev/shm"
#define RACE_LOG_PREFIX RACE_LOG_FOLDER "/dwell-races-"

/* The only record. */
struct race_body {
	uint64_t key; /* 0 in a process without ThreadSanitizer */
};
