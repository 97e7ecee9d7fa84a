/*
 * Keeps other threads from forking while the agent calls the runtime. The child would have half of
 * the hooks, and for ever the loader's lock that dl_iterate_phdr takes. Neither side waits over 1
 * s.
 */
#pragma once

void forks_hold_off(void);
void forks_allow(void);

/* For pthread_atfork. */
void forks_begin(void);
void forks_end_in_parent(void);
void forks_end_in_child(void);
