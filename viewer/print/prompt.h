/* Commands typed at a terminal. */
#pragma once

#include "viewer/print/printer.h"

/* Until `quit` or the end of input. A mistake here does not change the exit status. */
void prompt_run(struct printer *printer);
