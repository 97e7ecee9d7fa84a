/* Reads Helgrind's log. Addresses are those of the run, and threads are Helgrind's numbers. */
#pragma once

#include <stdio.h>

#include "collector/race/report.h"

void helgrind_text_read(FILE *log, race_receiver *receive, void *context);
