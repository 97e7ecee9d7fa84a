/* The handler of ticks, which the program neither sees nor displaces. */
#pragma once

#include <stdint.h>

/* It may be repeated. */
void signals_install(void);
/* Clear away what is left of an earlier session, and open this one. Returns NULL, or why not. */
const char *signals_restart(uint64_t key);
/* In the child of a fork. */
void signals_forked(void);
/* Stop for a tracer, with RUNTIME_MARK. Without one it does nothing. */
void signals_raise_mark(void);
/* If the calling thread blocks every signal, let ticks through. */
void signals_admit_ticks(void);
