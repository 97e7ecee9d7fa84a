/* The handler of ticks, which the program neither sees nor displaces. */
#pragma once

/* Both are safe in a signal handler, and may be repeated. */
void signals_install(void);
/* End the session: no timer is left, and the shared memory is let go. */
void signals_stop_ticks(void);
/* If the calling thread blocks every signal, let ticks through. */
void signals_admit_ticks(void);
