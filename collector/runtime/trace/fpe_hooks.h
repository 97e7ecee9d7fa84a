/*
 * Wrappers for whatever reads or sets MXCSR, the signal mask or the action of SIGFPE. They stay for
 * good, as a thread may be armed long after tracing has ended.
 */
#pragma once

void fpe_hooks_install(void);
