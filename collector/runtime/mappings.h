/* Tells the agent what code is mapped, at the moments when it could not find out in time. */
#pragma once

/* Safe in a signal handler. */
void mappings_report(void);
