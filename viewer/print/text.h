/* Tables as plain text, in er_print's layouts. */
#pragma once

#include <stdio.h>

#include "viewer/analysis/session.h"
#include "viewer/views/table.h"

void text_print_table(FILE *out, const struct table *table);
/* The two lines that close a report. */
void text_print_quality(FILE *out, const struct session *session);
