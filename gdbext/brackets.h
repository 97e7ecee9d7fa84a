/* Which threads are between the two locations of `collector between`. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "collector/base/vector.h"

/* A thread at one of the locations. */
struct crossing {
	pid_t founder;	 /* of the experiment */
	uint32_t thread; /* GDB's global number, which is never used twice */
	uint64_t stack_pointer;
};

struct brackets {
	VECTOR(struct crossing) open; /* oldest first */
};

/* Coming again, but no deeper in the stack, starts the stretch anew. Deeper, it nests. */
void brackets_open(struct brackets *brackets, struct crossing crossing);
/* Ends the thread's stretch of the same frame with those inside it, or else its innermost. */
void brackets_close(struct brackets *brackets, struct crossing crossing);
bool brackets_any_open(const struct brackets *brackets, pid_t founder);
void brackets_forget(struct brackets *brackets, pid_t founder);
