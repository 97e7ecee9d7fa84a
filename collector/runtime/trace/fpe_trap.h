/* The handler of SIGFPE. Once installed it stays, since a saved context may still be armed. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* It may be repeated. */
bool fpe_trap_install(void);
/* Take over an action that the program has set past the hooks. */
void fpe_trap_defend(void);
/* As sigaction for SIGFPE, on the action that the program thinks it has. */
int fpe_trap_action(const struct sigaction *action, struct sigaction *ret_old);
/* Before an exec or spawn, which hands SIG_IGN down. If true, fpe_trap_reinstall follows. */
bool fpe_trap_uncover_ignoring(void);
void fpe_trap_reinstall(void);
