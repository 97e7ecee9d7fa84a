/*
 * A signal sent to our process group reaches the program by itself, and one sent to us alone must
 * be passed on. Nothing in the signal tells them apart, so an idle child in the group is asked.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct witness {
	pid_t pid;
	int socket;
};

/* If it cannot start, it sees nothing. */
void witness_init(struct witness *witness);
void witness_deinit(struct witness *witness);
/* Whether it has had the signal too, since it was last asked about it. */
bool witness_saw(const struct witness *witness, int number);
