/* The call graph in Graphviz's DOT language. */
#pragma once

#include <stdio.h>

#include "viewer/views/model.h"

/*
 * At most @limit functions, or all for 0: those with the most inclusive value in the sort metric.
 * The model must have its profile, and a measure.
 */
void callgraph_print(FILE *out, struct model *model, size_t limit);
/* Text for a label, inside its quotes. */
void dot_print_text(FILE *out, const char *text);
