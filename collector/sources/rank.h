/* Where a launcher of MPI jobs has put a process, as its environment tells. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct job_place {
	uint64_t rank, size;
	char job[17]; /* the same in all ranks, and in few other jobs */
};

/* False unless @pid is one of several ranks. */
bool job_place_read(pid_t pid, struct job_place *ret);
