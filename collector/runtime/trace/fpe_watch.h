/*
 * A slow timer on each thread's CPU clock, which never wakes a thread that waits. Its tick arms a
 * thread that was there before tracing began, and finds one that has been disarmed unseen.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* For the handler of TICK_SIGNAL. False if the signal is someone else's. */
bool fpe_take_tick(const siginfo_t *info, ucontext_t *context);
void fpe_watch_self(void);
/* Returns how many it cannot reach, since they block the signal. */
unsigned fpe_watch_other_threads(void);
void fpe_watch_stop(void);
/* In the child of a fork, which inherits no timers. */
void fpe_watch_forget(void);
